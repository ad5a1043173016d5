#include "core/kernel/run/race_search.hpp"

#include "core/kernel/checks/origins.hpp"
#include "core/kernel/checks/races.hpp"
#include "core/kernel/run/budget.hpp"
#include "core/kernel/sim/scheduler.hpp"

namespace warplens::trace {
namespace {

class RaceSearch {
public:
    RaceSearch(LaunchState& first, const Catalogue& catalogue, std::optional<std::int64_t> onlyBlock)
        : m_first(first), m_catalogue(catalogue), m_onlyBlock(onlyBlock), m_report(first.setup) {}

    void run() {
        const Uncertainties uncertainties = check(m_first, {});
        if (uncertainties.hasEqualWrites || uncertainties.hasMixedScopes) {
            OriginTracker origins;
            checkAgain(m_first.isReversed, uncertainties.hasEqualWrites ? &origins : nullptr,
                       uncertainties.hasMixedScopes);
        }
        if (m_first.trace.isComplete && (uncertainties.dependsOnSchedule || m_report.dependsOnPolling())) {
            try {
                checkAgain(!m_first.isReversed, nullptr, false);
            } catch (const InputError&) {
                m_first.trace.note("The threads could not all be run a second time in reverse order. A race may have "
                                   "been missed if it is hidden by the order in which they reach an atomic.");
            }
        }
        m_report.finish(m_first.trace, m_benignReads);
    }

private:
    using Uncertainties = RaceChecker::Uncertainties;

    Uncertainties check(LaunchState& launch, RaceChecker::Options options) {
        m_report.startRun();
        if (BenignReads::mayOccurIn(launch.module)) {
            launch.add(m_benignReads);
        }
        // A barrier of SYCL's may order only one of the two spaces, so each has an order of its own.
        std::deque<RaceChecker> checkers;
        using Spaces = std::vector<std::optional<Space>>;
        for (const std::optional<Space> space :
             launch.setup.launch.isSycl() ? Spaces{Space::Shared, Space::Global} : Spaces(1)) {
            options.onlySpace = space;
            launch.add(checkers.emplace_back(launch.setup, m_report, options));
        }
        simulate(launch, m_onlyBlock);
        const auto any = [&](bool Uncertainties::* doubt) {
            return std::ranges::any_of(checkers,
                                       [&](const RaceChecker& checker) { return checker.uncertainties().*doubt; });
        };
        return {any(&Uncertainties::hasEqualWrites), any(&Uncertainties::hasMixedScopes),
                any(&Uncertainties::dependsOnSchedule)};
    }

    void checkAgain(bool isReversed, OriginTracker* origins, bool keepsObservedWrites) {
        LaunchState again(m_first.module, m_first.setup, m_catalogue);
        again.isReversed = isReversed;
        Budget budget(again, m_onlyBlock ? 1 : again.trace.grid.count(), {});
        again.add(budget);
        if (origins != nullptr) {
            again.add(*origins);
        }
        check(again, {.origins = origins, .keepsObservedWrites = keepsObservedWrites});
    }

    LaunchState& m_first;
    const Catalogue& m_catalogue;
    std::optional<std::int64_t> m_onlyBlock;
    RaceReport m_report;
    BenignReads m_benignReads{m_first.module};
};

} // namespace

void simulateAndFindRaces(LaunchState& launch, const Catalogue& catalogue, std::optional<std::int64_t> onlyBlock) {
    RaceSearch(launch, catalogue, onlyBlock).run();
}

} // namespace warplens::trace
