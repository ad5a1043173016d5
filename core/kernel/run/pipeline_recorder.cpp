#include "core/kernel/run/pipeline_recorder.hpp"

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

void PipelineRecorder::add(const Execution& execution, PipelineEvent event, const SyncPoint* point) {
    constexpr std::size_t maxEvents = 1 << 16;
    if (execution.block.number != m_block || m_events.size() >= maxEvents) {
        return;
    }
    event.warp = execution.warp.number;
    event.line = execution.line();
    event.access = execution.block.accesses;
    if (point != nullptr && point->kind == SyncPoint::Kind::Mbarrier) {
        event.barrier = point->index;
        event.isRemote = point->owner != &execution.block;
        // An arrival or a wait is told after its access.
        event.access -= event.kind != PipelineEvent::Kind::Load && event.access > 0 ? 1 : 0;
    }
    const auto keyOf = [](const PipelineEvent& one) {
        return std::tuple(one.kind, one.barrier,
                          one.kind == PipelineEvent::Kind::Arrive && one.isRemote ? 0 : one.phase);
    };
    if (const auto [latest, isFirst] = m_latest.try_emplace(event.warp, event);
        isFirst || keyOf(latest->second) != keyOf(event)) {
        m_events.push_back(latest->second = event);
    }
}

void PipelineRecorder::accessed(const ArrayAccess& access) {
    using Kind = PipelineEvent::Kind;
    const Agent* const agent = access.request.agent;
    if (agent == nullptr || agent->point.kind == SyncPoint::Kind::BulkWrites) {
        return;
    }
    const Kind copy = agent->engine == Engine::BulkStore ? Kind::Store : Kind::Load;
    add(access.execution,
        {.kind = agent->engine == Engine::Wgmma ? Kind::Product : copy, .phase = phasesOf(agent->point)},
        &agent->point);
}

void PipelineRecorder::proxyFenced(const Execution& execution) {
    add(execution, {.kind = PipelineEvent::Kind::Fence});
}

void PipelineRecorder::arrived(const Execution& execution, const SyncPoint& point, bool /*releases*/) {
    if (point.kind == SyncPoint::Kind::Mbarrier) {
        add(execution, {.kind = PipelineEvent::Kind::Arrive, .phase = phasesOf(point)}, &point);
    }
}

void PipelineRecorder::phaseCompleted(const Execution& /*execution*/, const SyncPoint& point) {
    ++phasesOf(point);
}

void PipelineRecorder::phaseAwaited(const Execution& execution, const SyncPoint& point, std::size_t phasesBack) {
    using Kind = PipelineEvent::Kind;
    const std::int64_t phase = phasesOf(point) - 1 - static_cast<std::int64_t>(phasesBack);
    if (point.kind == SyncPoint::Kind::Mbarrier) {
        add(execution, {.kind = Kind::Wait, .phase = phase}, &point);
    } else if (point.kind == SyncPoint::Kind::ClusterBarrier) {
        add(execution, {.kind = Kind::Sync, .phase = -1 - phase});
    } else if (point.kind == SyncPoint::Kind::Products && point.index == execution.warp.number) {
        add(execution, {.kind = Kind::ProductsDone, .phase = phase});
    } else if (point.kind == SyncPoint::Kind::BulkReads && phase >= 0) {
        add(execution, {.kind = Kind::StoresDone, .phase = phase});
    }
}

void PipelineRecorder::barrierCompleted(const BarrierCompletion& completion) {
    for (const Execution& waiting : completion.waiting) {
        add(waiting, {.kind = PipelineEvent::Kind::Sync, .phase = m_syncs});
    }
    ++m_syncs;
}

} // namespace warplens::trace
