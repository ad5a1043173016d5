#include "core/kernel/checks/race_shadow.hpp"

namespace warplens::trace {
namespace {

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

} // namespace

std::uint32_t SiteTable::numberOf(const AccessSite& site) {
    const auto [known, isNew] = m_numbers.try_emplace(site, static_cast<std::uint32_t>(m_sites.size()));
    if (isNew) {
        m_sites.push_back(site);
    }
    return known->second;
}

void DeferredAccesses::add(const ArrayAccess& access, const AccessSite& site, const Epoch& epoch) {
    const OffsetPattern& pattern = access.pattern;
    const auto bytes = static_cast<std::uint8_t>(access.request.bytes);
    const bool isScattered = !pattern.isUniform && !pattern.isContiguous;
    m_accesses.push_back(
        {site, epoch, bytes, pattern.isContiguous ? bytes : std::uint8_t{0}, isScattered, access.offsets[0]});
    if (isScattered) {
        m_scattered.push_back(access.offsets);
    }
    m_granules |= pattern.granules;
}

void DeferredAccesses::clear() {
    m_accesses.clear();
    m_scattered.clear();
    m_granules = 0;
}

void DeferredAccesses::drain(
    const std::function<void(const AccessSite&, const Epoch&, const LaneOffsets&, int)>& visit) {
    auto scattered = m_scattered.begin();
    for (const Deferred& one : m_accesses) {
        LaneOffsets regular;
        for (std::size_t lane = 0; lane < regular.size(); ++lane) {
            regular[lane] = one.first + lane * one.stride;
        }
        visit(one.site, one.epoch, one.isScattered ? *scattered++ : regular, one.bytes);
    }
    clear();
}

AccessSite siteOf(const ArrayAccess& access, bool isStrong) {
    const MemoryRequest& request = access.request;
    return {access.execution.site(),
            access.execution.line(),
            request.op,
            request.semantics.scope,
            isStrong,
            request.semantics.isVolatile,
            request.isOfBarrier,
            request.engine(),
            static_cast<std::uint8_t>(request.agent != nullptr ? request.agent->swizzleBytes : 0)};
}

void addRecord(RaceShadow& shadow, AccessHistory::Cell& cell, AccessHistory::List& list, const AccessRecord& record,
               const HappensBefore& order) {
    AccessHistory& history = shadow.history;
    history.push(list, record);
    if (--cell.untilPruning == 0) {
        const std::uint32_t kept =
            prune(history, cell.reads, order, shadow.since) + prune(history, cell.writes, order, shadow.since);
        cell.untilPruning = std::max(kept, AccessHistory::minRecordsToPrune) & 0x7FFFFFFFU;
    }
}

void addRead(RaceShadow& shadow, AccessHistory::Cell& cell, const AccessRecord& read, const HappensBefore& order) {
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

} // namespace warplens::trace
