#include "core/kernel/checks/happens_before.hpp"

namespace warplens::trace {
namespace {

constexpr std::size_t placeOf(Scope scope) {
    return static_cast<std::size_t>(scope);
}

std::uint64_t locationOf(const ArrayAccess& access, int lane) {
    return std::uint64_t{access.array} << 56U | access.offsets[lane];
}

/// A clock that has `time` for some lanes of a warp, built from as few ranges as their mask allows.
VectorClock clockOfLanes(ThreadKey warp, Mask lanes, Time time) {
    VectorClock clock;
    while (lanes != 0) {
        const int first = std::countr_zero(lanes);
        const auto run = static_cast<unsigned>(std::countr_one(lanes >> first));
        const int log2Lanes = std::countr_zero(std::bit_floor(run) | first);
        clock.join({warp + first, log2Lanes, time});
        lanes &= ~(allLanes >> (warpSize - (1 << log2Lanes)) << first);
    }
    return clock;
}

} // namespace

Mask HappensBefore::WarpOrder::unacquired(const Epoch& earlier, Mask lanes, int lane) const {
    const VectorClock& clock = m_clocks->lanes[lane].acquired;
    return lanesWhere(lanes, [&](int other) { return earlier.time > clock.timeOf(earlier.warp + other); });
}

Mask HappensBefore::WarpOrder::fencedLanes(Mask among) const {
    return lanesWhere(m_clocks->isUsed ? among : 0,
                      [&](int lane) { return !m_clocks->lanes[lane].released[placeOf(Scope::Block)].isEmpty(); });
}

HappensBefore::HappensBefore(const Setup& setup) : m_setup(setup) {
    for (const Scope scope : {Scope::Warp, Scope::Block, Scope::Cluster, Scope::Device}) {
        if ((scope != Scope::Warp || setup.launch.isSycl()) && (scope != Scope::Cluster || setup.cluster.count() > 1)) {
            m_scopes.push_back(scope);
        }
    }
}

std::uint32_t HappensBefore::domainOf(ThreadKey thread, Scope scope) const {
    switch (scope) {
    case Scope::Thread:
        return thread;
    case Scope::Warp:
        return thread >> log2WarpKeys;
    case Scope::Block:
        return thread >> log2BlockKeys;
    case Scope::Cluster:
        return m_setup.clusterOf(threadOf(thread).block);
    case Scope::Device:
        break;
    }
    return 0;
}

std::span<const Scope> HappensBefore::scopesWithin(Scope scope) const {
    return {m_scopes.begin(), std::ranges::upper_bound(m_scopes, scope)};
}

Mask HappensBefore::lanesInScope(const Epoch& epoch, ThreadKey thread, Scope scope) const {
    if (scope == Scope::Thread) {
        return thread - epoch.warp < warpSize ? epoch.lanes & maskOf(static_cast<int>(thread - epoch.warp)) : 0;
    }
    return domainOf(epoch.warp, scope) == domainOf(thread, scope) ? epoch.lanes : 0;
}

HappensBefore::WarpOrder HappensBefore::orderSeenBy(const Execution& execution) const {
    const BlockClocks& block = m_blocks[execution.block.slot];
    WarpOrder viewpoint;
    viewpoint.m_warp = keyOf(execution.block, execution.warp);
    viewpoint.m_barrierTime = block.barrierTime;
    viewpoint.m_clocks = &block.warps[execution.warp.number];
    return viewpoint;
}

void HappensBefore::join(ThreadClocks& clocks, const ThreadClocks& other) {
    clocks.acquired.join(other.acquired);
    for (std::size_t scope = 0; scope < scopes; ++scope) {
        clocks.released[scope].join(other.released[scope]);
        clocks.acquirable[scope].join(other.acquirable[scope]);
    }
}

HappensBefore::WarpClocks& HappensBefore::clocksOf(const Execution& execution) {
    BlockClocks& block = m_blocks[execution.block.slot];
    WarpClocks& warp = block.warps[execution.warp.number];
    block.areAlike = false;
    warp.isUsed = true;
    return warp;
}

VectorClock HappensBefore::pastOf(const Execution& execution, Mask lanes) const {
    const BlockClocks& block = m_blocks[execution.block.slot];
    const ThreadKey warp = keyOf(execution.block, execution.warp);
    VectorClock past = clockOfLanes(warp, lanes, m_now);
    past.join({warp, log2WarpKeys, block.warps[execution.warp.number].syncTime});
    past.join({warp, log2BlockKeys, block.barrierTime});
    return past;
}

HappensBefore::ThreadClocks HappensBefore::gather(const Execution& execution, Mask lanes) const {
    const WarpClocks& warp = m_blocks[execution.block.slot].warps[execution.warp.number];
    ThreadClocks all;
    forEachLane(warp.isUsed ? lanes : 0, [&](int lane) { join(all, warp.lanes[lane]); });
    all.acquired.join(pastOf(execution, lanes));
    return all;
}

void HappensBefore::refuseLength() {
    throw InputError("the launch is too large to trace whole: where blocks depend on each other, there may be 2²¹ of "
                     "them, and their warps may make 2³¹ accesses",
                     "trace a sample of its blocks");
}

void HappensBefore::startBlock(const Block& block) {
    if (block.ordinal >> (31 - log2BlockKeys) != 0) {
        refuseLength();
    }
    m_blockNumbers.push_back(block.number);
    m_lastReleaseTimes.push_back(running);
    m_blocks.resize(std::max(m_blocks.size(), block.slot + 1));
    m_blocks[block.slot].warps.resize(block.warps.size());
}

void HappensBefore::finishBlock(const Block& block) {
    BlockClocks& clocks = m_blocks[block.slot];
    // Through a cluster's barrier, another block may have released this one's accesses.
    m_lastReleaseTimes[block.ordinal] = block.cluster->blocks.size() > 1 && m_hasReleased ? m_now : clocks.publishTime;
    for (WarpClocks& warp : clocks.warps) {
        warp.syncTime = 0;
        if (std::exchange(warp.isUsed, false)) {
            warp.lanes = {};
        }
    }
    clocks = {.warps = std::move(clocks.warps)};
}

void HappensBefore::reachBarrier(const Execution& execution, std::size_t number) {
    if (execution.block.barriers[number].expected > 0) {
        join(m_blocks[execution.block.slot].arrivals[number], gather(execution, execution.lanes));
    }
}

void HappensBefore::completeBarrier(const BarrierCompletion& completion, bool orders) {
    BlockClocks& block = m_blocks[completion.block.slot];
    const auto arrivals = block.arrivals.extract(completion.number);
    if (!orders) {
        return;
    }
    if (completion.barrier().expected > 0) {
        for (const Execution& waiting : completion.waiting) {
            WarpClocks& warp = clocksOf(waiting);
            forEachLane(waiting.lanes, [&](int lane) { join(warp.lanes[lane], arrivals.mapped()); });
        }
        return;
    }
    block.barrierTime = m_now;
    if (std::exchange(block.areAlike, true)) {
        return;
    }
    ThreadClocks all;
    for (const WarpClocks& warp : block.warps) {
        forEachLane(warp.isUsed ? allLanes : 0, [&](int lane) { join(all, warp.lanes[lane]); });
    }
    // The barrier's own time covers the rest, and keeps the clock small.
    all.acquired.join({completion.block.ordinal << log2BlockKeys, log2BlockKeys, m_now});
    for (WarpClocks& warp : block.warps) {
        warp.lanes.fill(all);
        warp.isUsed = true;
    }
}

void HappensBefore::synchronizeWarp(const Execution& execution, Mask lanes) {
    BlockClocks& block = m_blocks[execution.block.slot];
    WarpClocks& own = block.warps[execution.warp.number];
    if ((execution.warp.launched & ~lanes) == 0) {
        own.syncTime = m_now;
        if (!own.isUsed || block.areAlike) {
            return;
        }
    }
    const ThreadClocks all = gather(execution, lanes);
    WarpClocks& warp = clocksOf(execution);
    forEachLane(lanes, [&](int lane) { warp.lanes[lane] = all; });
}

void HappensBefore::fence(const Execution& execution, const Semantics& semantics) {
    tick();
    m_hasReleased = m_hasReleased || semantics.releases;
    WarpClocks& warp = clocksOf(execution);
    forEachLane(execution.lanes, [&](int lane) {
        ThreadClocks& thread = warp.lanes[lane];
        for (const Scope scope : scopesWithin(semantics.acquires ? semantics.scope : Scope::Thread)) {
            thread.acquired.join(std::exchange(thread.acquirable[placeOf(scope)], {}));
        }
        if (semantics.releases) {
            VectorClock now = pastOf(execution, maskOf(lane));
            now.join(thread.acquired);
            for (const Scope scope : scopesWithin(semantics.scope)) {
                thread.released[placeOf(scope)] = now;
            }
        }
    });
}

HappensBefore::Publications& HappensBefore::publicationsOf(const ArrayAccess& access) {
    const Execution& execution = access.execution;
    return execution.launch.trace.arrays[access.array].space == Space::Shared ? m_blocks[access.owner.slot].inShared
                                                                              : m_inGlobal;
}

void HappensBefore::read(const ArrayAccess& access, int lane) {
    const Semantics& semantics = access.request.semantics;
    const Publications& all = publicationsOf(access);
    const auto found = all.find(locationOf(access, lane));
    if (found == all.end() || semantics.isReduction) {
        return;
    }
    const ThreadKey key = keyOf(access.execution.block, access.execution.warp) + lane;
    ThreadClocks& thread = clocksOf(access.execution).lanes[lane];
    for (const auto& [scope, domain, clock] : found->second) {
        if (scope <= semantics.scope && domain == domainOf(key, scope)) {
            (semantics.acquires ? thread.acquired : thread.acquirable[placeOf(scope)]).join(clock);
            m_hasSynchronized = true;
        }
    }
}

void HappensBefore::publish(std::vector<Publication>& publications, const Publication& added) const {
    std::erase_if(publications, [&](const Publication& old) {
        const int log2Domains = old.scope == Scope::Warp ? log2BlockKeys - log2WarpKeys : 0;
        return old.scope <= Scope::Block && m_lastReleaseTimes[old.domain >> log2Domains] != running;
    });
    const auto same = std::ranges::find_if(
        publications, [&](const Publication& old) { return old.scope == added.scope && old.domain == added.domain; });
    if (same != publications.end()) {
        same->clock.join(added.clock);
    } else {
        publications.push_back(added);
    }
}

void HappensBefore::write(const ArrayAccess& access, int lane) {
    const Execution& execution = access.execution;
    const Semantics& semantics = access.request.semantics;
    Publications& all = publicationsOf(access);
    const Location location = locationOf(access, lane);
    if (access.request.op == Op::Write && !all.empty()) {
        all.erase(location);
    }
    if (!semantics.isStrong) {
        return;
    }
    BlockClocks& block = m_blocks[execution.block.slot];
    const ThreadClocks& thread = block.warps[execution.warp.number].lanes[lane];
    const std::pair key(keyOf(execution.block, execution.warp) + lane, location);
    if (semantics.releases) {
        m_hasReleased = true;
        const VectorClock now = gather(execution, maskOf(lane)).acquired;
        for (const Scope scope : scopesWithin(semantics.scope)) {
            block.releasedOn[key][placeOf(scope)] = now;
        }
    }
    const auto releasedHere = block.releasedOn.find(key);
    for (const Scope scope : scopesWithin(semantics.scope)) {
        VectorClock clock = thread.released[placeOf(scope)];
        clock.join(releasedHere != block.releasedOn.end() ? releasedHere->second[placeOf(scope)] : VectorClock());
        if (!clock.isEmpty()) {
            publish(all[location], {scope, domainOf(key.first, scope), clock});
            block.publishTime = m_now;
        }
    }
}

} // namespace warplens::trace
