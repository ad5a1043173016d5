#include "core/kernel/checks/races.hpp"

#include "core/kernel/checks/origins.hpp"

#include <numeric>

namespace warplens::trace {
namespace {

using Cell = AccessHistory::Cell;

AccessSite siteOf(const ArrayAccess& access, bool isStrong) {
    const MemoryRequest& request = access.request;
    return {access.execution.site(),      access.execution.line(), request.op, request.semantics.scope, isStrong,
            request.semantics.isVolatile, request.isAsync};
}

/// Keeps only each thread's latest access by each instruction, and one of the accesses that were never released.
/// Returns how many records are left.
std::uint32_t prune(AccessHistory& history, AccessHistory::List& list, const HappensBefore& order, Time settled) {
    std::unordered_map<std::uint64_t, Mask> seen;
    std::uint32_t kept = 0;
    history.filter(list, [&](AccessRecord& record) {
        Epoch& epoch = record.epoch;
        if (epoch.time <= settled) {
            return false;
        }
        const bool isNeverReleased = order.isNeverReleased(epoch);
        if (isNeverReleased || epoch.time < Epoch::pending) {
            Mask& later = seen[std::uint64_t{record.site} << 32U | (isNeverReleased ? ~ThreadKey{0} : epoch.warp)];
            epoch.lanes &= ~std::exchange(later, later | (isNeverReleased ? allLanes : epoch.lanes));
        }
        kept += epoch.lanes != 0 ? 1 : 0;
        return epoch.lanes != 0;
    });
    return kept;
}

void addRecord(RaceShadow& shadow, Cell& cell, AccessHistory::List& list, const AccessRecord& record,
               const HappensBefore& order) {
    AccessHistory& history = shadow.history;
    history.push(list, record);
    if (--cell.untilPruning == 0) {
        const std::uint32_t kept =
            prune(history, cell.reads, order, shadow.since) + prune(history, cell.writes, order, shadow.since);
        cell.untilPruning = std::max(kept, AccessHistory::minRecordsToPrune) & 0x7FFFFFFFU;
    }
}

/// Adds one lane's weak read to a cell, without checking it.
void addRead(RaceShadow& shadow, Cell& cell, const AccessRecord& read, const HappensBefore& order) {
    if (AccessRecord* const last = cell.reads != 0 ? &shadow.history.front(cell.reads) : nullptr;
        last != nullptr && last->site == read.site) {
        Epoch& epoch = last->epoch;
        if (epoch.warp == read.epoch.warp && epoch.time == read.epoch.time) {
            epoch.lanes |= read.epoch.lanes;
            return;
        }
        if (epoch.time <= shadow.since || (epoch.warp == read.epoch.warp && epoch.lanes == read.epoch.lanes)) {
            epoch = read.epoch;
            return;
        }
    }
    addRecord(shadow, cell, cell.reads, read, order);
}

} // namespace

/// Checks one access of a warp against the history of its array, lane by lane, and then adds it to that history.
class RaceChecker::AccessCheck {
public:
    AccessCheck(RaceChecker& checker, const ArrayAccess& access, RaceShadow& shadow, Time now)
        : m_checker(checker), m_order(checker.m_order), m_access(access), m_shadow(shadow), m_history(shadow.history),
          m_view(m_order.orderSeenBy(access.execution)), m_warp(keyOf(access.execution.block, access.execution.warp)),
          m_now(now), m_isShared(checker.m_setup.arrays[access.array].space == Space::Shared) {
        m_history.refine(std::countr_zero(access.pattern.anyBits | access.request.bytes));

        // PTX counts every volatile write as strong. But one with no fence before it signals nothing, and is how code
        // from before Volta shares data within a warp. So it counts as a race, unless its reader polls.
        const Semantics& semantics = access.request.semantics;
        m_strongLanes = semantics.isStrong ? access.lanes : 0;
        m_strongLanes =
            semantics.isVolatile && access.request.op == Op::Write ? m_view.fencedLanes(access.lanes) : m_strongLanes;
        m_weakSite = m_strongLanes != access.lanes ? checker.m_sites.numberOf(siteOf(access, false)) : 0;
        m_strongSite = m_strongLanes != 0 ? checker.m_sites.numberOf(siteOf(access, true)) : 0;
    }

    void checkLane(int lane) {
        const MemoryRequest& request = m_access.request;
        m_lane = lane;
        m_record = {
            {request.isAsync ? Epoch::pending + m_access.execution.warp.copyGroups[lane] : m_now, m_warp, maskOf(lane)},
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
        return m_isShared && m_view.isBeforeBarrier(record.epoch);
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
        return {{siteOfRecord(earlier), m_order.threadOf(earlier.epoch.warp + warpSize - 1 - std::countl_zero(lanes))},
                {siteOfRecord(m_record), m_order.threadOf(m_warp + m_lane)},
                m_access.array,
                static_cast<std::int64_t>(m_offset),
                m_access.execution.block.accesses};
    }

    /// Reports a race with an earlier record. Consecutive records of one instruction count once.
    void reportRace(const AccessRecord& earlier, Mask lanes) {
        if (std::exchange(m_reportedSite, earlier.site) != earlier.site) {
            m_checker.m_report.addRace(conflictWith(earlier, lanes));
        }
    }

    void noteValue(Cell& cell) {
        const OriginTracker* const origins = m_checker.m_options.origins;
        const std::uint32_t origin = origins != nullptr ? origins->originOfStore(m_lane) : 0;
        m_repeatsValue = std::exchange(cell.origin, origin) == origin && (m_access.unchanged & maskOf(m_lane)) != 0;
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
            return siteOfRecord(record).op == Op::Write && !siteOfRecord(record).isAsync;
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
            if (epoch.warp == m_warp && epoch.time == m_record.epoch.time) {
                epoch.lanes |= maskOf(m_lane);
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
    RaceShadow& m_shadow;
    AccessHistory& m_history;
    HappensBefore::WarpOrder m_view;
    ThreadKey m_warp;
    Time m_now;
    bool m_isShared;
    Mask m_strongLanes = 0;
    std::uint32_t m_weakSite = 0;
    std::uint32_t m_strongSite = 0;

    // The next members are about the lane and the cell that are being checked.
    int m_lane = 0;
    AccessRecord m_record;
    Offset m_offset = 0;
    bool m_repeatsValue = false;
    std::optional<std::uint32_t> m_reportedSite;
};

RaceChecker::RaceChecker(const Setup& setup, RaceReport& report, const Options& options)
    : m_setup(setup), m_report(report), m_options(options), m_order(setup), m_global(setup.arrays.size()) {}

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
    if (const Time barrier = m_order.barrierTimeOf(block); std::exchange(shadow.since, barrier) != barrier) {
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
                Cell& cell = history.cellAt(at);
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
    m_blocks[block.slot].copies.clear();
    m_order.finishBlock(block);
}

void RaceChecker::accessed(const ArrayAccess& access) {
    const MemoryRequest& request = access.request;
    const Array& array = m_setup.arrays[access.array];
    const Time now = m_order.tick();
    std::optional<AccessCheck> check;
    // The compiler's own arrays synchronize like any other, but are not checked.
    if (!array.isInternal && array.space != Space::Constant &&
        array.space == m_options.onlySpace.value_or(array.space)) {
        RaceShadow& shadow = shadowOf(access.execution.block, access.array);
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
        if (request.isAsync) {
            notePending(access);
        }
    }
    const bool mayPublish = request.semantics.releases || m_order.hasReleased();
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
    std::vector<std::vector<PendingCopy>>& ofBlock = m_blocks[execution.block.slot].copies;
    if (ofBlock.empty()) {
        return;
    }
    std::vector<PendingCopy>& copies = ofBlock[execution.threadOf(lane).thread];
    const auto end = std::ranges::lower_bound(copies, groups, {}, &PendingCopy::group);
    const Epoch completion{m_order.tick(), keyOf(execution.block, execution.warp), maskOf(lane)};
    for (const PendingCopy& copy : std::span(copies.begin(), end)) {
        AccessHistory& history = shadowOf(execution.block, copy.array).history;
        for (Offset offset = copy.offset; offset < copy.offset + copy.bytes; offset += history.cellBytes()) {
            Cell& cell = history.cellAt(offset);
            AccessHistory::List& list = m_setup.arrays[copy.array].space == Space::Shared ? cell.writes : cell.reads;
            std::vector<std::uint32_t> sites;
            history.filter(list, [&](AccessRecord& record) {
                Epoch& epoch = record.epoch;
                if (epoch.time == Epoch::pending + copy.group && epoch.warp == completion.warp &&
                    (epoch.lanes & completion.lanes) != 0) {
                    epoch.lanes &= ~completion.lanes;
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
