#include "core/kernel/run/batches.hpp"

#include "core/base/cancellation.hpp"

#include <thread>

namespace warplens::trace {
namespace {

/// Ends a batch whose result is no longer of use.
struct BatchAbandoned : std::exception {};

/// Adds what a batch has to say to what the batches before it said.
void append(Trace& whole, const Trace& batch) {
    for (const Finding& finding : batch.findings) {
        whole.report(finding, [&] { return finding.message; });
    }
    whole.unlistedFindings.insert(batch.unlistedFindings.begin(), batch.unlistedFindings.end());
    std::ranges::for_each(batch.notes, [&](const std::string& note) { whole.note(note); });
    whole.print(batch.printed);
    addCosts(whole.costs, batch.costs);
    whole.writer = batch.writer ? batch.writer : whole.writer;
}

} // namespace

Batches::Batches(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue, const RunOptions& options)
    : m_options(options) {
    const unsigned threads = options.threads > 0 ? options.threads : std::max(1U, std::thread::hardware_concurrency());
    while (m_runners.size() < threads) {
        m_runners.emplace_back(module, setup, catalogue, options);
    }
    m_whole = m_runners.front().run({}, false);
}

bool Batches::run(const NumberSet& clusters, std::int64_t size, bool reportsProgress) {
    std::vector<NumberSet::Range> batches;
    for (const auto& [begin, end] : clusters.ranges()) {
        for (std::int64_t first = begin; first < end; first += size) {
            batches.push_back({first, std::min(first + size, end)});
        }
    }
    const std::int64_t total = reportsProgress && m_options.progress ? m_whole.clusters.size() + clusters.size() : 0;
    m_next = 0;
    {
        std::vector<std::jthread> threads;
        for (std::size_t i = 1; i < std::min(m_runners.size(), batches.size()); ++i) {
            threads.emplace_back([&, i, token = watchedToken()] {
                const CancellationScope scope(token);
                work(m_runners[i], batches, total);
            });
        }
        work(m_runners.front(), batches, total);
    }
    if (m_error) {
        std::rethrow_exception(m_error);
    }
    return !m_hasFailed;
}

void Batches::work(Runner& runner, std::span<const NumberSet::Range> batches, std::int64_t total) {
    const Runner::Watch watch = [&](const Trace& /*soFar*/) {
        if (m_hasFailed) {
            throw BatchAbandoned();
        }
    };
    try {
        for (std::size_t next = m_next++; next < batches.size() && !m_hasFailed; next = m_next++) {
            Trace batch = runner.run({NumberSet(batches[next])}, false, watch);
            const std::scoped_lock lock(m_mutex);
            if (!commit(batch)) {
                throw BatchAbandoned();
            }
            if (total > 0) {
                m_options.progress(static_cast<double>(m_whole.clusters.size()) / static_cast<double>(total));
            }
        }
    } catch (const BatchAbandoned&) {
        m_hasFailed = true;
    } catch (const InputError&) {
        m_hasFailed = true;
    } catch (...) {
        const std::scoped_lock lock(m_mutex);
        m_error = std::current_exception();
        m_hasFailed = true;
    }
}

bool Batches::commit(Trace& batch) {
    for (std::size_t i = 0; i < batch.arrays.size(); ++i) {
        const Reuse& own = batch.reuse[i];
        Reuse& all = m_whole.reuse[i];
        if (!batch.isComplete || batch.hasExcusableRaces || !batch.arrays[i].undefinedBits.isEmpty() ||
            own.readBytes.intersects(all.writtenBytes) || own.writtenBytes.intersects(all.writtenBytes) ||
            own.writtenBytes.intersects(all.readBytes)) {
            return false;
        }
        all.reads += own.reads;
        all.writes += own.writes;
        all.elementsRead += own.elementsRead;
        all.lines.insert(own.lines.begin(), own.lines.end());
        all.readBytes.insert(own.readBytes);
        all.writtenBytes.insert(own.writtenBytes);
        m_whole.arrays[i].contents.copy(batch.arrays[i].contents, own.writtenBytes);
    }
    const NumberSet::Range range = batch.clusters.ranges().front();
    m_whole.clusters.insert(range);
    m_whole.tracedBlocks += batch.tracedBlocks;
    m_whole.work += batch.work;
    m_whole.blocksAtOnce = std::max(m_whole.blocksAtOnce, batch.blocksAtOnce);
    m_whole.hasAtomics = m_whole.hasAtomics || batch.hasAtomics;
    m_whole.hasRemoteWrites = m_whole.hasRemoteWrites || batch.hasRemoteWrites;
    m_whole.hasPipelines = m_whole.hasPipelines || batch.hasPipelines;
    m_whole.hasSignals = m_whole.hasSignals || batch.hasSignals;
    if (!batch.findings.empty() || !batch.notes.empty() || !batch.printed.empty() || !batch.costs.empty() ||
        batch.writer) {
        batch.arrays.clear();
        batch.reuse.clear();
        m_outcomes.emplace(range.begin, std::move(batch));
    }
    return true;
}

Trace Batches::finish() {
    for (const auto& [first, batch] : m_outcomes) {
        append(m_whole, batch);
    }
    return std::move(m_whole);
}

} // namespace warplens::trace
