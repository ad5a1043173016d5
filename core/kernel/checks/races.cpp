#include "core/kernel/checks/races.hpp"

#include <numeric>

namespace warplens::trace {

RaceChecker::RaceChecker(const LaunchState& launch, RaceReport& report, Options options)
    : m_setup(launch.setup), m_report(report), m_options(std::move(options)),
      m_settles(!launch.program.hasEngines() && m_setup.cluster.count() == 1), m_order(m_setup),
      m_global(m_setup.arrays.size()) {}

Conflict::Side RaceChecker::sideOf(const AccessRecord& record, int lane) const {
    const Epoch& epoch = record.epoch;
    return {m_sites[record.site], m_order.threadOf(epoch.warp + lane), m_order.agentOf(epoch.warp), epoch.time};
}

RaceChecker::Uncertainties RaceChecker::uncertainties() const {
    Uncertainties uncertainties = m_uncertainties;
    uncertainties.dependsOnSchedule = uncertainties.dependsOnSchedule || m_order.hasSynchronized();
    return uncertainties;
}

RaceShadow& RaceChecker::shadowOf(const Block& block, std::size_t array) {
    if (m_setup.arrays[array].space != Space::Shared) {
        return m_global[array];
    }
    RaceShadow& shadow = m_blocks[block.slot].shared[array];
    if (const Time barrier = m_order.barrierTimeOf(block);
        m_settles && std::exchange(shadow.since, barrier) != barrier) {
        shadow.deferred.clear();
        shadow.readGranules = 0;
        shadow.writtenGranules = pendingGranulesOf(block, array);
    }
    return shadow;
}

/// A barrier does not settle a copy that is still under way.
Bits RaceChecker::pendingGranulesOf(const Block& block, std::size_t array) const {
    const int log2Granule = log2GranuleOf(m_setup.arrays[array]);
    Bits granules = 0;
    for (const std::vector<PendingCopy>& ofThread : m_blocks[block.slot].copies) {
        for (const PendingCopy& copy : ofThread) {
            granules |= copy.array == array ? Bits{1} << (copy.offset >> log2Granule) : 0;
        }
    }
    return granules;
}

bool RaceChecker::takesLightly(const ArrayAccess& access, RaceShadow& shadow, Time now) {
    const MemoryRequest& request = access.request;
    const Bits granules = access.pattern.granules;
    if (request.op == Op::Atomic || request.semantics.isStrong || (granules & shadow.writtenGranules) != 0) {
        return false;
    }
    const Epoch epoch{now, keyOf(access.execution.block, access.execution.warp), access.lanes};
    if (request.op == Op::Write) {
        // The lanes of a contiguous write do not race with each other. A write that ends a release sequence is not
        // light.
        const bool isLight = access.pattern.isContiguous && (granules & shadow.readGranules) == 0 && !request.isAsync &&
                             m_setup.arrays[access.array].space == Space::Shared && m_options.origins == nullptr &&
                             !m_order.hasReleased();
        if (isLight) {
            shadow.writtenGranules |= granules;
            shadow.deferred.add(access, siteOf(access, false), epoch);
        }
        return isLight;
    }
    shadow.readGranules |= granules;
    if (shadow.hasDroppedReads) {
        return true;
    }
    if (&access.owner != &access.execution.block) {
        return false;
    }
    if (request.isAsync || shadow.deferred.isFull()) {
        if (m_setup.arrays[access.array].space != Space::Shared && shadow.writtenGranules == 0 &&
            !m_options.writtenArrays.contains(access.array)) {
            shadow.hasDroppedReads = true;
            shadow.deferred = {};
            return true;
        }
        if (request.isAsync) {
            return false;
        }
        enterDeferred(shadow);
    }
    shadow.deferred.add(access, siteOf(access, false), epoch);
    return true;
}

void RaceChecker::enterDeferred(RaceShadow& shadow) {
    AccessHistory& history = shadow.history;
    shadow.deferred.drain([&](const AccessSite& site, const Epoch& epoch, const LaneOffsets& offsets, int bytes) {
        history.refine(std::countr_zero(std::reduce(offsets.begin(), offsets.end(), Offset{0} + bytes, std::bit_or())));
        const std::uint32_t number = m_sites.numberOf(site);
        for (Mask left = epoch.lanes; left != 0;) {
            // Neighbouring lanes that read the same bytes make one record.
            const int first = std::countr_zero(left);
            Mask alike = 0;
            for (int lane = first; lane < warpSize && offsets[lane] == offsets[first]; ++lane) {
                alike |= left & maskOf(lane);
            }
            for (Offset at = offsets[first]; at < offsets[first] + bytes; at += history.cellBytes()) {
                AccessHistory::Cell& cell = history.cellAt(at);
                const AccessRecord record{{epoch.time, epoch.warp, alike}, number};
                if (site.op == Op::Read) {
                    addRead(shadow, cell, record, m_order);
                } else {
                    cell.sameSince = epoch.time;
                    addRecord(shadow, cell, cell.writes, record, m_order);
                }
            }
            left &= ~alike;
        }
    });
}

void RaceChecker::blockStarted(const Block& block) {
    m_blocks.resize(std::max(m_blocks.size(), block.slot + 1));
    m_blocks[block.slot].shared.resize(m_setup.arrays.size());
    m_order.startBlock(block);
}

void RaceChecker::blockFinished(const Block& block) {
    for (RaceShadow& shadow : m_blocks[block.slot].shared) {
        shadow.history.clear();
        shadow.deferred.clear();
        shadow.writtenGranules = shadow.readGranules = 0;
    }
    OfBlock& own = m_blocks[block.slot];
    for (const auto& [key, visit] : std::exchange(own.visits, {})) {
        if (!m_order.isKnownTo(block, visit.epoch)) {
            const Conflict::Side side = sideOf({visit.epoch, key.first}, std::countr_zero(visit.epoch.lanes));
            m_report.addEarlyExit({side, side, visit.array, static_cast<std::int64_t>(visit.offset), visit.access},
                                  block.number);
        }
    }
    own.copies.clear();
    own.fences = {};
    m_order.finishBlock(block);
}

void RaceChecker::notePending(const ArrayAccess& access) {
    const Execution& execution = access.execution;
    std::vector<std::vector<PendingCopy>>& copies = m_blocks[execution.block.slot].copies;
    copies.resize(execution.block.warps.size() * warpSize);
    forEachLane(access.lanes, [&](int lane) {
        copies[execution.threadOf(lane).thread].push_back(
            {execution.warp.copyGroups[lane], access.array, access.offsets[lane], access.request.bytes});
    });
}

/// A completed copy counts as an ordinary access that its thread makes now.
void RaceChecker::copiesCompleted(const Execution& execution, int lane, std::uint32_t groups) {
    completeCopies(execution, lane, groups, {m_order.tick(), keyOf(execution.block, execution.warp), maskOf(lane)});
}

void RaceChecker::copiesHandedOver(const Execution& execution, int lane, const SyncPoint& point) {
    completeCopies(execution, lane, ~0U, {m_order.tick(), m_order.keyOfAgent(point, execution.threadOf(lane)), 1});
}

void RaceChecker::completeCopies(const Execution& execution, int lane, std::uint32_t groups, const Epoch& completion) {
    std::vector<std::vector<PendingCopy>>& ofBlock = m_blocks[execution.block.slot].copies;
    if (ofBlock.empty()) {
        return;
    }
    std::vector<PendingCopy>& copies = ofBlock[execution.threadOf(lane).thread];
    const auto end = std::ranges::lower_bound(copies, groups, {}, &PendingCopy::group);
    const ThreadKey warp = keyOf(execution.block, execution.warp);
    for (const PendingCopy& copy : std::span(copies.begin(), end)) {
        AccessHistory& history = shadowOf(execution.block, copy.array).history;
        for (Offset offset = copy.offset; offset < copy.offset + copy.bytes; offset += history.cellBytes()) {
            AccessHistory::Cell& cell = history.cellAt(offset);
            AccessHistory::List& list = m_setup.arrays[copy.array].space == Space::Shared ? cell.writes : cell.reads;
            std::vector<std::uint32_t> sites;
            history.filter(list, [&](AccessRecord& record) {
                Epoch& epoch = record.epoch;
                if (epoch.time == Epoch::pending + copy.group && epoch.warp == warp &&
                    (epoch.lanes & maskOf(lane)) != 0) {
                    epoch.lanes &= ~maskOf(lane);
                    sites.push_back(record.site);
                }
                return epoch.lanes != 0;
            });
            std::ranges::for_each(sites, [&](std::uint32_t site) { history.push(list, {completion, site}); });
        }
    }
    copies.erase(copies.begin(), end);
}

void RaceChecker::fenced(const Execution& execution, const Semantics& fence) {
    m_order.fence(execution, fence);
}

void RaceChecker::proxyFenced(const Execution& execution) {
    const Epoch fence{m_order.tick(), keyOf(execution.block, execution.warp), execution.lanes};
    m_blocks[execution.block.cluster->blocks.front()->slot].fences.add(fence, m_order.pastOf(execution));
}

void RaceChecker::arrived(const Execution& execution, const SyncPoint& point, bool releases) {
    m_order.arrive(execution, point, releases);
}

void RaceChecker::phaseCompleted(const Execution& /*execution*/, const SyncPoint& point) {
    m_order.completePhase(point);
}

void RaceChecker::phaseAwaited(const Execution& execution, const SyncPoint& point, std::size_t phasesBack) {
    m_order.awaitPhase(execution, point, phasesBack);
}

void RaceChecker::barrierReached(const Execution& execution, std::size_t number) {
    m_order.reachBarrier(execution, number);
}

void RaceChecker::barrierCompleted(const BarrierCompletion& completion) {
    const std::optional<Space>& onlyOrders = completion.barrier().onlyOrders;
    m_order.completeBarrier(completion, !onlyOrders || !m_options.onlySpace || onlyOrders == m_options.onlySpace);
}

void RaceChecker::warpSynchronized(const Execution& execution, Mask lanes) {
    m_order.synchronizeWarp(execution, lanes);
}

} // namespace warplens::trace
