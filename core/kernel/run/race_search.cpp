#include "core/kernel/run/race_search.hpp"

#include "core/kernel/checks/origins.hpp"
#include "core/kernel/checks/races.hpp"

namespace warplens::trace {
namespace {

/// Ends a further run that does far more than the first, as one in another order may.
class WorkLimit : public Observer {
public:
    WorkLimit(const Trace& trace, const Work& ofFirstRun) : m_trace(trace), m_ofFirstRun(ofFirstRun) {}

    void roundFinished(const Block& /*block*/) override {
        constexpr std::int64_t alwaysAllowed = std::int64_t{1} << 28;
        if (m_trace.work.effort() > 4 * m_ofFirstRun.effort() + alwaysAllowed) {
            throw InputError("the threads run much longer in another order");
        }
    }

private:
    const Trace& m_trace;
    Work m_ofFirstRun;
};

class RaceSearch {
public:
    RaceSearch(LaunchState& first, Portion portion, const std::set<std::size_t>& writtenArrays)
        : m_first(first), m_portion(std::move(portion)), m_writtenArrays(writtenArrays), m_report(first.setup) {}

    void run() {
        const Uncertainties uncertainties = check(m_first, {});
        m_portion = {m_first.trace.clusters, m_portion.onlyBlock};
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
        options.writtenArrays = m_writtenArrays;
        if (BenignReads::mayOccurIn(launch.module)) {
            launch.add(m_benignReads);
        }
        // A barrier of SYCL's may order only one of the two spaces, so each has an order of its own.
        std::deque<RaceChecker> checkers;
        using Spaces = std::vector<std::optional<Space>>;
        for (const std::optional<Space> space :
             launch.setup.launch.isSycl() ? Spaces{Space::Shared, Space::Global} : Spaces(1)) {
            options.onlySpace = space;
            launch.add(checkers.emplace_back(launch, m_report, options));
        }
        simulate(launch, m_portion);
        const auto any = [&](bool Uncertainties::* doubt) {
            return std::ranges::any_of(checkers,
                                       [&](const RaceChecker& checker) { return checker.uncertainties().*doubt; });
        };
        return {any(&Uncertainties::hasEqualWrites), any(&Uncertainties::hasMixedScopes),
                any(&Uncertainties::dependsOnSchedule)};
    }

    void checkAgain(bool isReversed, OriginTracker* origins, bool keepsObservedWrites) {
        LaunchState again(m_first.module, m_first.setup, m_first.program);
        again.isReversed = isReversed;
        WorkLimit limit(again.trace, m_first.trace.work);
        again.add(limit);
        if (origins != nullptr) {
            again.add(*origins);
        }
        check(again, {.origins = origins, .keepsObservedWrites = keepsObservedWrites});
    }

    LaunchState& m_first;
    Portion m_portion;
    const std::set<std::size_t>& m_writtenArrays;
    RaceReport m_report;
    BenignReads m_benignReads{m_first.module};
};

} // namespace

void simulateAndFindRaces(LaunchState& launch, const Portion& portion, const std::set<std::size_t>& writtenArrays) {
    RaceSearch(launch, portion, writtenArrays).run();
}

} // namespace warplens::trace
