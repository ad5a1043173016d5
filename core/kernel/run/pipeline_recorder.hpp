#pragma once

#include "core/kernel/sim/observer.hpp"
#include "core/kernel/trace/pipeline_event.hpp"

#include <map>

namespace warplens::trace {

/// Lists the first PipelineEvents of one block, in the order in which they ran.
class PipelineRecorder : public Observer {
public:
    PipelineRecorder(std::vector<PipelineEvent>& events, std::int64_t block) : m_events(events), m_block(block) {}

    void accessed(const ArrayAccess& access) override;
    void proxyFenced(const Execution& execution) override;
    void arrived(const Execution& execution, const SyncPoint& point, bool releases) override;
    void phaseCompleted(const Execution& execution, const SyncPoint& point) override;
    void phaseAwaited(const Execution& execution, const SyncPoint& point, std::size_t phasesBack) override;
    void barrierCompleted(const BarrierCompletion& completion) override;

private:
    [[nodiscard]] std::int64_t& phasesOf(const SyncPoint& point) {
        return m_phases[{point.owner->number, point.kind, point.index}];
    }
    /// Leaves out an event that only continues the warp's previous one.
    void add(const Execution& execution, PipelineEvent event, const SyncPoint* point = nullptr);

    std::vector<PipelineEvent>& m_events;
    std::int64_t m_block;
    std::map<std::tuple<std::uint32_t, SyncPoint::Kind, std::uint32_t>, std::int64_t> m_phases;
    std::map<std::uint32_t, PipelineEvent> m_latest; ///< By warp.
    std::int64_t m_syncs = 0;
};

} // namespace warplens::trace
