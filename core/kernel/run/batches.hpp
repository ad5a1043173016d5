#pragma once

#include "core/kernel/run/runner.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace warplens::trace {

/// Runs a launch on several threads, in batches of consecutive clusters. Each batch starts from the launch's initial
/// memory, and is checked by itself. That gives what a run of all blocks in order gives, as long as no batch touches a
/// byte that another one writes.
class Batches {
public:
    Batches(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue, const RunOptions& options);

    /// Runs further clusters, up to `size` in a batch. Returns false if the launch must run in order after all: because
    /// batches touch each other's bytes, or one ends early, is refused, or leaves undefined values. Throws Cancelled.
    [[nodiscard]] bool run(const NumberSet& clusters, std::int64_t size, bool reportsProgress = false);

    /// The clusters that have run, and the work that they did.
    [[nodiscard]] const NumberSet& clusters() const { return m_whole.clusters; }
    [[nodiscard]] const Work& work() const { return m_whole.work; }
    /// The trace of all those clusters, without a log.
    [[nodiscard]] Trace finish();

private:
    void work(Runner& runner, std::span<const NumberSet::Range> batches, std::int64_t total);
    /// Takes over what a batch has read and written. Returns false if another batch has a part in that.
    [[nodiscard]] bool commit(Trace& batch);

    const RunOptions& m_options;
    std::deque<Runner> m_runners;
    std::atomic<std::size_t> m_next = 0;
    std::atomic<bool> m_hasFailed = false;

    std::mutex m_mutex; ///< Guards the rest.
    Trace m_whole;
    /// What the batches have found, by their first cluster. It is put together in that order.
    std::map<std::int64_t, Trace> m_outcomes;
    std::exception_ptr m_error;
};

} // namespace warplens::trace
