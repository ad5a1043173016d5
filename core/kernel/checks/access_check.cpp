// How the RaceChecker checks one access.

#include "core/kernel/checks/origins.hpp"
#include "core/kernel/checks/races.hpp"

namespace warplens::trace {

/// Checks one access of a warp against the history of its array, lane by lane, and then adds it to that history.
class RaceChecker::AccessCheck {
    using Cell = AccessHistory::Cell;

public:
    AccessCheck(RaceChecker& checker, const ArrayAccess& access, RaceShadow& shadow, Time now)
        : m_checker(checker), m_order(checker.m_order), m_access(access), m_agent(access.request.agent),
          m_shadow(shadow), m_history(shadow.history), m_view(m_order.orderSeenBy(access.execution)),
          m_warp(keyOf(access.execution.block, access.execution.warp)), m_now(now),
          m_isShared(checker.m_setup.arrays[access.array].space == Space::Shared) {
        m_history.refine(std::countr_zero(access.pattern.anyBits | access.request.bytes));

        // PTX counts every volatile write as strong. But one with no fence before it signals nothing, and is how code
        // from before Volta shares data within a warp. So it counts as a race, unless its reader polls.
        const Semantics& semantics = access.request.semantics;
        m_strongLanes = semantics.isStrong ? access.lanes : 0;
        m_strongLanes =
            semantics.isVolatile && access.request.op == Op::Write ? m_view.fencedLanes(access.lanes) : m_strongLanes;
        m_weakSite = m_strongLanes != access.lanes ? checker.m_sites.numberOf(siteOf(access, false)) : 0;
        m_strongSite = m_strongLanes != 0 ? checker.m_sites.numberOf(siteOf(access, true)) : 0;
        const Execution& execution = access.execution;
        m_actor =
            m_agent != nullptr ? checker.m_order.keyOfAgent(m_agent->point, execution.threadOf(m_agent->lane)) : m_warp;
        if (m_isShared && (m_agent != nullptr || &access.owner != &execution.block)) {
            checker.m_blocks[access.owner.slot].visits[{m_strongLanes != 0 ? m_strongSite : m_weakSite, m_actor}] = {
                {now, m_actor, m_agent != nullptr ? 1 : access.lanes},
                access.array,
                access.offsets[std::countr_zero(access.lanes)],
                execution.block.accesses};
        }
    }

    void checkLane(int lane) {
        const MemoryRequest& request = m_access.request;
        m_piece = lane;
        m_lane = request.threadLaneOf(lane);
        const Time time =
            request.isAsync && m_agent == nullptr ? Epoch::pending + m_access.execution.warp.copyGroups[lane] : m_now;
        m_record = {{time, m_actor, m_agent != nullptr ? 1 : maskOf(lane)},
                    (m_strongLanes & maskOf(lane)) != 0 ? m_strongSite : m_weakSite};
        const Offset end = m_access.offsets[lane] + request.bytes;
        for (m_offset = m_access.offsets[lane]; m_offset < end; m_offset += m_history.cellBytes()) {
            Cell& cell = m_history.cellAt(m_offset);
            m_reportedSite.reset();
            if (request.op != Op::Read) {
                noteValue(cell);
                m_history.filter(cell.reads, [&](const AccessRecord& read) { return checkRead(read); });
            }
            m_history.filter(cell.writes, [&](const AccessRecord& write) { return checkWrite(cell, write); });
            if (m_agent != nullptr && m_isShared && request.op == Op::Read && cell.writes != 0) {
                checkReading(m_history.front(cell.writes));
            }
            remember(cell, request.op == Op::Read ? cell.reads : cell.writes);
        }
    }

private:
    [[nodiscard]] const AccessSite& siteOfRecord(const AccessRecord& record) const {
        return m_checker.m_sites[record.site];
    }

    /// True if a record can no longer race. In shared memory, whatever came before the block's last barrier happens
    /// before everything that is still to come.
    [[nodiscard]] bool isSettled(const AccessRecord& record) const {
        return m_isShared && m_checker.m_settles && m_view.isBeforeBarrier(record.epoch);
    }

    /// The lanes of `record` that are morally strong with a lane of `other`, which is at `thread`.
    [[nodiscard]] Mask morallyStrongLanes(const AccessRecord& record, const AccessRecord& other,
                                          ThreadKey thread) const {
        const AccessSite& one = siteOfRecord(record);
        const AccessSite& two = siteOfRecord(other);
        return one.isStrong && two.isStrong ? m_order.lanesInScope(record.epoch, thread, std::min(one.scope, two.scope))
                                            : 0;
    }

    [[nodiscard]] Conflict conflictWith(const AccessRecord& earlier, Mask lanes) const {
        return {m_checker.sideOf(earlier, warpSize - 1 - std::countl_zero(lanes)),
                m_checker.sideOf(m_record, std::countr_zero(m_record.epoch.lanes)), m_access.array,
                static_cast<std::int64_t>(m_offset), m_access.execution.block.accesses};
    }

    /// Reports a race with an earlier record. Consecutive records of one instruction count once.
    void reportRace(const AccessRecord& earlier, Mask lanes) {
        if (std::exchange(m_reportedSite, earlier.site) != earlier.site) {
            m_checker.m_report.addRace(conflictWith(earlier, lanes));
        }
    }

    /// Checks whether an engine sees the last write to a cell as it was meant.
    void checkReading(const AccessRecord& write) {
        const AccessSite& site = siteOfRecord(write);
        const Execution& execution = m_access.execution;
        if (m_agent->engine == Engine::Wgmma && site.swizzleBytes != 0 && site.swizzleBytes != m_agent->swizzleBytes &&
            m_view.concurrentLanes(write.epoch, m_lane) == 0) {
            m_checker.m_report.addMisreading(Finding::Kind::LayoutMismatch, conflictWith(write, write.epoch.lanes));
        } else if (site.engine == Engine::Thread && !site.isOfBarrier &&
                   m_view.concurrentLanes(write.epoch, m_lane) == 0 &&
                   !m_checker.m_blocks[execution.block.cluster->blocks.front()->slot].fences.lieBetween(
                       write.epoch, m_view, m_lane)) {
            m_checker.m_report.addMisreading(Finding::Kind::MissingFence, conflictWith(write, write.epoch.lanes));
        }
    }

    void noteValue(Cell& cell) {
        const OriginTracker* const origins = m_checker.m_options.origins;
        const std::uint32_t origin = origins != nullptr ? origins->originOfStore(m_piece) : 0;
        m_repeatsValue = std::exchange(cell.origin, origin) == origin && (m_access.unchanged & maskOf(m_piece)) != 0;
        cell.sameSince = m_repeatsValue ? cell.sameSince : m_now;
    }

    /// Checks this access against an earlier read. Returns false if that record is no longer needed.
    bool checkRead(const AccessRecord& read) {
        if (isSettled(read)) {
            return false;
        }
        const Mask concurrent = m_view.concurrentLanes(read.epoch, m_lane);
        if (const Mask racing =
                concurrent != 0 ? concurrent & ~morallyStrongLanes(read, m_record, m_warp + m_lane) : 0) {
            reportRace(read, racing);
        }
        return true;
    }

    /// Checks this access against an earlier write. Returns false if that record is no longer needed.
    bool checkWrite(Cell& cell, const AccessRecord& write) {
        if (isSettled(write)) {
            return false;
        }
        const Mask concurrent = m_view.concurrentLanes(write.epoch, m_lane);
        const AccessSite& earlier = siteOfRecord(write);
        if (!earlier.isStrong) {
            judgeWrite(cell, write, concurrent);
            return true;
        }
        const Mask strong = morallyStrongLanes(write, m_record, m_warp + m_lane);
        const AccessSite& own = siteOfRecord(m_record);
        const Scope widest = m_isShared ? Scope::Block : Scope::Device;
        Uncertainties& uncertainties = m_checker.m_uncertainties;
        uncertainties.hasMixedScopes = uncertainties.hasMixedScopes ||
                                       (own.isStrong && std::min(own.scope, widest) != std::min(earlier.scope, widest));
        uncertainties.dependsOnSchedule = uncertainties.dependsOnSchedule || (cell.hasChain && strong == 0);
        // An atomic observes the write. If all have one scope, whatever races with that write races with the atomic.
        if (own.op == Op::Atomic && strong == write.epoch.lanes && !m_checker.m_options.keepsObservedWrites) {
            cell.hasChain = cell.hasChain || concurrent != 0;
            return false;
        }
        judgeWrite(cell, write, unobservedLanes(cell, write, concurrent & ~strong));
        return true;
    }

    /// Of the `lanes` of a strong write, those that have not been observed by a read or an atomic that happens before
    /// this access.
    [[nodiscard]] Mask unobservedLanes(const Cell& cell, const AccessRecord& write, Mask lanes) {
        const Mask given = lanes;
        const auto observe = [&](const AccessRecord& reader) {
            const AccessSite& site = siteOfRecord(reader);
            const bool mayObserve = site.isStrong && site.op != Op::Write && reader.epoch.time >= write.epoch.time;
            forEachLane(
                mayObserve ? reader.epoch.lanes & ~m_view.concurrentLanes(reader.epoch, m_lane) : 0,
                [&](int lane) { // Within one instruction, a lane observes only those that took their turns before it.
                    const Mask before = m_access.execution.launch.isReversed ? 0 - maskOf(lane) : maskOf(lane) - 1;
                    lanes &= ~(morallyStrongLanes(write, reader, reader.epoch.warp + lane) &
                               (reader.epoch.time > write.epoch.time ? allLanes : before));
                });
        };
        m_history.forEach(lanes != 0 ? cell.reads : 0, observe);
        m_history.forEach(lanes != 0 ? cell.writes : 0, observe);
        m_checker.m_uncertainties.dependsOnSchedule = m_checker.m_uncertainties.dependsOnSchedule || lanes != given;
        return lanes;
    }

    void judgeWrite(const Cell& cell, const AccessRecord& write, Mask racing) {
        if (racing == 0) {
            return;
        }
        const auto isPlainWrite = [&](const AccessRecord& record) {
            return siteOfRecord(record).op == Op::Write && siteOfRecord(record).engine == Engine::Thread;
        };
        if (!m_repeatsValue || write.epoch.time < cell.sameSince || !isPlainWrite(write) || !isPlainWrite(m_record)) {
            reportRace(write, racing);
        } else if (m_checker.m_options.origins != nullptr) {
            m_checker.m_report.addHarmless(conflictWith(write, racing));
        } else {
            m_checker.m_uncertainties.hasEqualWrites = true;
        }
    }

    void remember(Cell& cell, AccessHistory::List& list) {
        if (AccessRecord* const last = list != 0 ? &m_history.front(list) : nullptr;
            last != nullptr && last->site == m_record.site) {
            Epoch& epoch = last->epoch;
            // An engine's work completes in order, so its later access stands for its earlier one.
            if (epoch.warp == m_actor && (epoch.time == m_record.epoch.time || m_agent != nullptr)) {
                epoch = {m_record.epoch.time, m_actor, epoch.lanes | m_record.epoch.lanes};
                return;
            }
            // Whatever would race with this access races with that one too.
            if (!siteOfRecord(m_record).isStrong && m_order.isNeverReleased(epoch)) {
                return;
            }
            if (!siteOfRecord(m_record).isStrong && m_view.concurrentLanes(epoch, m_lane) == 0 &&
                (m_access.request.op == Op::Read || epoch.time >= cell.sameSince)) {
                epoch = m_record.epoch;
                return;
            }
        }
        addRecord(m_shadow, cell, list, m_record, m_order);
    }

    RaceChecker& m_checker;
    const HappensBefore& m_order;
    const ArrayAccess& m_access;
    const Agent* m_agent;
    RaceShadow& m_shadow;
    AccessHistory& m_history;
    HappensBefore::WarpOrder m_view;
    ThreadKey m_warp;
    Time m_now;
    bool m_isShared;
    ThreadKey m_actor = 0; ///< The key of the warp, or of the engine that works for it.
    Mask m_strongLanes = 0;
    std::uint32_t m_weakSite = 0;
    std::uint32_t m_strongSite = 0;

    // The next members are about the lane and the cell that are being checked.
    int m_piece = 0; ///< The lane of the access.
    int m_lane = 0;  ///< The lane of its thread, which differs for an engine.
    AccessRecord m_record;
    Offset m_offset = 0;
    bool m_repeatsValue = false;
    std::optional<std::uint32_t> m_reportedSite;
};

void RaceChecker::accessed(const ArrayAccess& access) {
    const MemoryRequest& request = access.request;
    const Array& array = m_setup.arrays[access.array];
    const Time now = m_order.tick();
    std::optional<AccessCheck> check;
    // The compiler's own arrays synchronize like any other, but are not checked.
    if (!array.isInternal && array.space != Space::Constant &&
        array.space == m_options.onlySpace.value_or(array.space)) {
        RaceShadow& shadow = shadowOf(access.owner, access.array);
        if (takesLightly(access, shadow, now)) {
            return;
        }
        if (request.op != Op::Read && shadow.hasDroppedReads) {
            throw UnexpectedWrite(access.array);
        }
        if ((shadow.deferred.granules() & access.pattern.granules) != 0) {
            enterDeferred(shadow);
        }
        (request.op != Op::Read ? shadow.writtenGranules : shadow.readGranules) |= access.pattern.granules;
        check.emplace(*this, access, shadow, now);
        if (request.isAsync && request.agent == nullptr) {
            notePending(access);
        }
    }
    const bool mayPublish =
        (request.semantics.releases || m_order.hasReleased()) && request.agent == nullptr && !request.isOfBarrier;
    forEachTurn(access.execution.launch, access.lanes, [&](int lane) {
        if (request.op != Op::Write && request.semantics.isStrong && mayPublish) {
            m_order.read(access, lane);
        }
        if (check) {
            check->checkLane(lane);
        }
        if (request.op != Op::Read && mayPublish) {
            m_order.write(access, lane);
        }
    });
}

} // namespace warplens::trace
