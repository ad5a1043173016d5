#pragma once

#include "core/kernel/checks/access_history.hpp"
#include "core/kernel/checks/race_report.hpp"

namespace warplens::trace {

/// The instructions that have accessed memory, which an AccessRecord names by number.
class SiteTable {
public:
    [[nodiscard]] std::uint32_t numberOf(const AccessSite& site);
    [[nodiscard]] const AccessSite& operator[](std::uint32_t number) const { return m_sites[number]; }

private:
    std::vector<AccessSite> m_sites;
    std::map<AccessSite, std::uint32_t> m_numbers;
};

/// Weak accesses of whole warps that nothing earlier can race with. Most are never needed again: a barrier settles
/// them, or nobody writes their array. So they are entered into the array's history only when another access comes near
/// them.
class DeferredAccesses {
public:
    /// The granules that any of them has touched.
    [[nodiscard]] Bits granules() const { return m_granules; }
    [[nodiscard]] bool isFull() const { return m_accesses.size() >= maxAccesses; }

    void add(const ArrayAccess& access, const AccessSite& site, const Epoch& epoch);
    void clear();
    /// Calls `visit(site, epoch, offsets, bytes)` for each in order, and then clears them.
    void drain(const std::function<void(const AccessSite&, const Epoch&, const LaneOffsets&, int)>& visit);

private:
    static constexpr std::size_t maxAccesses = std::size_t{1} << 14;

    struct Deferred {
        AccessSite site;
        Epoch epoch;
        std::uint8_t bytes = 0;
        std::uint8_t stride = 0;
        bool isScattered = false; ///< If true, its offsets are the next of m_scattered.
        Offset first = 0;
    };

    std::vector<Deferred> m_accesses;
    std::vector<LaneOffsets> m_scattered;
    Bits m_granules = 0;
};

/// What the race check keeps about one array, and for shared memory about one block's.
struct RaceShadow {
    AccessHistory history;
    DeferredAccesses deferred;
    /// The granules with a write that a read may still race with.
    Bits writtenGranules = 0;
    Bits readGranules = 0; ///< Those with a read that a write may still race with.
    Time since = 0;        ///< For shared memory, the time of the barrier from which the last three count.
    /// True if reads of a global array were dropped, on the guess that nobody writes it.
    bool hasDroppedReads = false;
};

[[nodiscard]] AccessSite siteOf(const ArrayAccess& access, bool isStrong);

/// Adds a record to one of a cell's two lists, and prunes both from time to time.
void addRecord(RaceShadow& shadow, AccessHistory::Cell& cell, AccessHistory::List& list, const AccessRecord& record,
               const HappensBefore& order);
/// Adds some lanes' weak read to a cell, without checking it.
void addRead(RaceShadow& shadow, AccessHistory::Cell& cell, const AccessRecord& read, const HappensBefore& order);

} // namespace warplens::trace
