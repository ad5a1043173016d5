// The part of HappensBefore that follows mbarriers, the barriers of clusters, and groups of asynchronous work.

#include "core/kernel/checks/happens_before.hpp"

namespace warplens::trace {

ThreadKey HappensBefore::keyOfAgent(const SyncPoint& point, ThreadId issuer) {
    PointClocks& clocks = clocksOf(point);
    if (!clocks.agent) {
        if (m_agents.size() >> (31 - log2WarpKeys) != 0) {
            refuseLength();
        }
        clocks.agent = Epoch::firstAgent + static_cast<ThreadKey>(m_agents.size() << log2WarpKeys);
        m_agents.push_back({point.kind, point.index, issuer, std::move(clocks.idlePhases)});
    }
    m_agents[(*clocks.agent - Epoch::firstAgent) >> log2WarpKeys].issuer = issuer;
    return *clocks.agent;
}

void HappensBefore::arrive(const Execution& execution, const SyncPoint& point, bool releases) {
    const ThreadClocks arriving = gather(execution, execution.lanes);
    VectorClock& arrivals = clocksOf(point).arrivals;
    if (releases) {
        arrivals.join(arriving.acquired);
    } else {
        arrivals.join(
            arriving.released[static_cast<std::size_t>(m_setup.cluster.count() > 1 ? Scope::Cluster : Scope::Block)]);
    }
}

void HappensBefore::completePhase(const SyncPoint& point) {
    constexpr std::size_t maxGroups = 64;
    PointClocks& clocks = clocksOf(point);
    if (clocks.agent) {
        clocks.arrivals.join({*clocks.agent, log2WarpKeys, m_now});
    }
    (clocks.agent ? m_agents[(*clocks.agent - Epoch::firstAgent) >> log2WarpKeys].completions : clocks.idlePhases)
        .push_back(m_now);
    clocks.completed.push_front(clocks.arrivals);
    clocks.completed.resize(
        std::min(clocks.completed.size(), point.kind <= SyncPoint::Kind::ClusterBarrier ? 1 : maxGroups));
}

void HappensBefore::awaitPhase(const Execution& execution, const SyncPoint& point, std::size_t phasesBack) {
    const std::deque<VectorClock>& completed = clocksOf(point).completed;
    if (phasesBack >= completed.size() || completed[phasesBack].isEmpty()) {
        return;
    }
    // Neighbouring lanes mostly have one clock, and go on sharing it.
    WarpClocks& warp = clocksOf(execution);
    VectorClock before;
    VectorClock after = completed[phasesBack];
    forEachLane(execution.lanes, [&](int lane) {
        VectorClock& acquired = warp.lanes[lane].acquired;
        if (!acquired.isSameAs(before)) {
            after = before = acquired;
            after.join(completed[phasesBack]);
        }
        acquired = after;
    });
}

bool HappensBefore::isKnownTo(const Block& block, const Epoch& epoch) const {
    Mask unknown = epoch.lanes;
    for (const WarpClocks& warp : m_blocks[block.slot].warps) {
        forEachLane(warp.isUsed && unknown != 0 ? allLanes : 0, [&](int own) {
            unknown = lanesWhere(
                unknown, [&](int lane) { return epoch.time > warp.lanes[own].acquired.timeOf(epoch.warp + lane); });
        });
    }
    return unknown == 0;
}

} // namespace warplens::trace
