#pragma once

#include "core/kernel/checks/proxy_fences.hpp"
#include "core/kernel/checks/race_shadow.hpp"

namespace warplens::trace {

class OriginTracker;

/// Thrown at a write to an array whose reads were dropped. The run must start again with that array as written.
struct UnexpectedWrite : std::exception {
    explicit UnexpectedWrite(std::size_t written) : array(written) {}

    std::size_t array;
};

/// Finds the conflicts of one run. A conflict is two accesses to the same bytes, of which at least one writes, where
/// neither happens before the other and the two are not morally strong. In the PTX memory model, two accesses are
/// *morally strong* if both are strong and the scope of each includes the other's thread.
///
/// A strong write also comes before whatever follows a morally strong read that has observed it (PTX ISA, "Causality
/// order"). That is what lets the block with the last ticket reset the counter.
class RaceChecker : public Observer {
public:
    struct Options {
        /// If set, only this space is checked, so a barrier that SYCL has limited to the other space can be ignored.
        std::optional<Space> onlySpace;
        /// If this is null, writes of equal values are not judged, and only set Uncertainties::hasEqualWrites.
        const OriginTracker* origins = nullptr;
        /// If false, an atomic replaces the records of the writes that it observes, which keeps a counter's history
        /// short.
        bool keepsObservedWrites = false;
        /// The global arrays that are known to be written. Of any other, reads are kept only while they are few.
        std::set<std::size_t> writtenArrays;
    };

    /// The reasons why the run may have missed a race, so that another run is needed.
    struct Uncertainties {
        bool hasEqualWrites = false; ///< Threads wrote equal values to one cell. Judging them needs Options::origins.
        /// One cell was accessed in several scopes. Judging that needs Options::keepsObservedWrites.
        bool hasMixedScopes = false;
        bool dependsOnSchedule = false; ///< Only the order in which threads came to an atomic kept accesses apart.
    };

    RaceChecker(const LaunchState& launch, RaceReport& report, Options options);

    [[nodiscard]] Uncertainties uncertainties() const;

    void blockStarted(const Block& block) override;
    void blockFinished(const Block& block) override;
    void accessed(const ArrayAccess& access) override;
    void copiesCompleted(const Execution& execution, int lane, std::uint32_t groups) override;
    void fenced(const Execution& execution, const Semantics& fence) override;
    void proxyFenced(const Execution& execution) override;
    void arrived(const Execution& execution, const SyncPoint& point, bool releases) override;
    void copiesHandedOver(const Execution& execution, int lane, const SyncPoint& point) override;
    void phaseCompleted(const Execution& execution, const SyncPoint& point) override;
    void phaseAwaited(const Execution& execution, const SyncPoint& point, std::size_t phasesBack) override;
    void barrierReached(const Execution& execution, std::size_t number) override;
    void barrierCompleted(const BarrierCompletion& completion) override;
    void warpSynchronized(const Execution& execution, Mask lanes) override;

private:
    class AccessCheck;

    /// One lane's read or write for a `cp.async` that has not completed.
    struct PendingCopy {
        std::uint32_t group = 0;
        std::size_t array = 0;
        Offset offset = 0;
        int bytes = 0;
    };

    /// An access to a block's shared memory by an engine or by another block, which must be over when the block exits.
    struct Visit {
        Epoch epoch;
        std::size_t array = 0;
        Offset offset = 0;
        std::size_t access = 0;
    };

    struct OfBlock {
        ProxyFences fences;                                          ///< The first block of a cluster has those of all.
        std::map<std::pair<std::uint32_t, ThreadKey>, Visit> visits; ///< The last by each site and warp.
        std::vector<RaceShadow> shared;                              ///< By array.
        /// The pending copies of each thread, in the order in which they were issued.
        std::vector<std::vector<PendingCopy>> copies;
    };

    [[nodiscard]] RaceShadow& shadowOf(const Block& block, std::size_t array);
    [[nodiscard]] Bits pendingGranulesOf(const Block& block, std::size_t array) const;
    /// Defers or drops an access that needs no check. Returns false for any other.
    [[nodiscard]] bool takesLightly(const ArrayAccess& access, RaceShadow& shadow, Time now);
    void enterDeferred(RaceShadow& shadow);
    void notePending(const ArrayAccess& access);
    /// Replaces the records of a lane's pending copies in groups below `groups` by ones with the epoch `completion`.
    void completeCopies(const Execution& execution, int lane, std::uint32_t groups, const Epoch& completion);
    [[nodiscard]] Conflict::Side sideOf(const AccessRecord& record, int lane) const;

    const Setup& m_setup;
    RaceReport& m_report;
    Options m_options;
    /// True if a barrier of the block settles all earlier accesses to its shared memory. With engines or clusters it
    /// does not.
    bool m_settles;
    HappensBefore m_order;
    std::vector<RaceShadow> m_global; ///< By array.
    std::deque<OfBlock> m_blocks;     ///< The state of the running blocks, by Block::slot.
    SiteTable m_sites;
    Uncertainties m_uncertainties;
};

} // namespace warplens::trace
