#pragma once

#include "core/kernel/checks/access_history.hpp"
#include "core/kernel/checks/race_report.hpp"

namespace warplens::trace {

class OriginTracker;

/// Finds the conflicts of one run: two accesses to the same bytes, of which one writes, where neither happens before
/// the other and the two are not morally strong. They are if both are strong, and the scope of each holds the other.
///
/// A strong write also comes before whatever follows a morally strong read that has observed it (PTX ISA, "Causality
/// order"). That is what lets the block with the last ticket reset the counter.
class RaceChecker : public Observer {
public:
    struct Options {
        /// It then checks only that space, and so can leave out a barrier that SYCL has limited to the other.
        std::optional<Space> onlySpace;
        /// Without it, writes of equal values are neither races nor harmless, but a doubt.
        const OriginTracker* origins = nullptr;
        /// Otherwise an atomic takes the place of the writes that it observes, which keeps a counter's history short.
        bool keepsObservedWrites = false;
    };

    /// Why the run may have missed a race.
    struct Uncertainties {
        bool hasEqualWrites = false;    ///< Threads wrote equal values to one cell. It takes `origins` to judge them.
        bool hasMixedScopes = false;    ///< One cell was accessed in several scopes. It takes `keepsObservedWrites`.
        bool dependsOnSchedule = false; ///< Only the order in which threads came to an atomic kept accesses apart.
    };

    RaceChecker(const Setup& setup, RaceReport& report, const Options& options);

    [[nodiscard]] Uncertainties uncertainties() const;

    void blockStarted(const Block& block) override;
    void blockFinished(const Block& block) override;
    void accessed(const ArrayAccess& access) override;
    void copiesCompleted(const Execution& execution, int lane, std::uint32_t groups) override;
    void fenced(const Execution& execution, const Semantics& fence) override;
    void barrierReached(const Execution& execution, std::size_t number) override;
    void barrierCompleted(const BarrierCompletion& completion) override;
    void warpSynchronized(const Execution& execution, Mask lanes) override;

private:
    class AccessCheck;

    /// One lane's side of a `cp.async` that has not completed.
    struct PendingCopy {
        std::uint32_t group = 0;
        std::size_t array = 0;
        std::uint32_t offset = 0;
        int bytes = 0;
    };

    struct OfBlock {
        std::vector<AccessHistory> shared;            ///< By array.
        std::vector<std::vector<PendingCopy>> copies; ///< By thread, in the order of their issue.
    };

    [[nodiscard]] AccessHistory& historyOf(const Block& block, std::size_t array);
    [[nodiscard]] std::uint32_t numberOf(const AccessSite& site);
    void notePending(const ArrayAccess& access);

    const Setup& m_setup;
    RaceReport& m_report;
    Options m_options;
    HappensBefore m_order;
    std::vector<AccessHistory> m_global; ///< By array.
    std::deque<OfBlock> m_blocks;        ///< By slot.
    std::vector<AccessSite> m_sites;
    std::map<AccessSite, std::uint32_t> m_siteNumbers;
    Uncertainties m_uncertainties;
};

} // namespace warplens::trace
