#include "core/kernel/run/interpreter.hpp"

#include "core/kernel/run/batches.hpp"
#include "core/kernel/run/sampling.hpp"
#include "core/kernel/run/unknown_values.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

/// Ends the first attempt at a launch, which has turned out to be worth several threads.
struct NotSmall : std::exception {};

/// True if a run has ended in a wait that a block outside it might have ended.
bool waitsInVain(const Trace& trace) {
    return trace.hasSignals && std::ranges::any_of(trace.findings, [](const Finding& finding) {
               return finding.kind == Finding::Kind::Deadlock || finding.kind == Finding::Kind::StepLimit;
           });
}

/// Decides which blocks of a launch run, and whether on one thread or on many.
class LaunchRun {
public:
    LaunchRun(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue, const RunOptions& options)
        : m_module(module), m_setup(setup), m_catalogue(catalogue), m_options(options),
          m_runner(module, setup, catalogue, options), m_grid(setup.gridOfClusters()),
          m_kind(options.clusters || options.onlyBlock ? Choice::Listed : setup.launch.blocks.kind),
          m_candidates(candidates()) {}

    Trace run() {
        Trace trace = runChosen();
        for (std::size_t i = 0; i < trace.arrays.size(); ++i) {
            trace.reuse[i].elementsRead += trace.reuse[i].readBytes.elements(trace.arrays[i].type.elementBytes);
        }
        trace.skipsBlocks = (trace.isComplete ? trace.clusters.size() : m_chosen) < m_grid.count();
        if (m_options.runsChecks && m_chosen < m_grid.count() && waitsInVain(trace)) {
            throw InputError(
                fmt::format("the chosen {0}s wait for memory that only a {0} which is not traced could change",
                            trace.wording.block()),
                "choose all of them, or a list that has all those before the last");
        }
        if (m_options.runsChecks) {
            markUnknownValues(trace, m_module, m_setup);
        }
        return trace;
    }

private:
    using Choice = BlockChoice::Kind;

    [[nodiscard]] NumberSet candidates() const {
        if (m_options.onlyBlock) {
            const std::int64_t cluster = m_setup.clusterOf(static_cast<std::uint32_t>(*m_options.onlyBlock));
            return NumberSet({cluster, cluster + 1});
        }
        if (m_options.clusters || m_kind != Choice::Listed) {
            return m_options.clusters.value_or(NumberSet({0, m_grid.count()}));
        }
        if (m_setup.cluster.count() == 1) {
            return m_setup.launch.blocks.listed;
        }
        NumberSet clusters;
        for (const auto& [begin, end] : m_setup.launch.blocks.listed.ranges()) {
            for (std::int64_t block = begin; block < end; ++block) {
                clusters.insert(m_setup.clusterOf(static_cast<std::uint32_t>(block)));
            }
        }
        return clusters;
    }

    [[nodiscard]] bool maySample() const {
        return m_kind == Choice::Automatic || m_kind == Choice::Sample ||
               (m_kind == Choice::All && m_options.prefersSample);
    }
    [[nodiscard]] bool callsForSample(const Estimate& estimate) const {
        return m_kind == Choice::Sample || (m_options.prefersSample && estimate.overflowsLog()) ||
               (m_kind == Choice::Automatic && !estimate.isAffordable() && estimate.isSurelyLarge());
    }

    Trace runChosen() {
        if (m_candidates.size() == 1 || m_options.isReversed || m_options.loggedBlock) {
            return inOrder();
        }
        if (m_kind != Choice::Sample) {
            try {
                return m_runner.run({m_candidates}, m_options.keepsLog, [](const Trace& soFar) {
                    if (constexpr std::int64_t maxEffort = std::int64_t{1} << 21; soFar.work.effort() > maxEffort) {
                        throw NotSmall();
                    }
                });
            } catch (const NotSmall&) { // NOLINT(bugprone-empty-catch): what follows is for such a launch.
            }
        }
        std::optional<Trace> trace = inBatches();
        return trace ? std::move(*trace) : inOrder();
    }

    std::optional<Trace> inBatches() {
        Batches batches(m_module, m_setup, m_catalogue, m_options);
        NumberSet ends;
        ends.insert(m_candidates.ranges().front().begin);
        ends.insert(m_candidates.ranges().back().end - 1);
        if (!batches.run(ends, 1)) {
            return std::nullopt;
        }
        const auto estimate = [&] { return Estimate{m_setup, batches.work(), batches.clusters().size()}; };
        bool isSampled = false;
        for (std::int64_t size = estimate().sampleSize(); maySample(); size += (size + 1) / 2) {
            if (!batches.run(sampleOf(m_grid, size).without(batches.clusters()), 1)) {
                return std::nullopt;
            }
            isSampled = callsForSample(estimate());
            if (isSampled || estimate().isAffordable() || size >= m_grid.count()) {
                break;
            }
        }
        constexpr std::int64_t effortOfBatch = std::int64_t{1} << 22;
        if (!isSampled &&
            !batches.run(m_candidates.without(batches.clusters()), 1 + effortOfBatch / estimate().mean(), true)) {
            return std::nullopt;
        }
        Trace trace = batches.finish();
        if (m_options.keepsLog && trace.work.fitsLog()) {
            addLog(trace);
        }
        return trace;
    }

    void addLog(Trace& trace) const {
        const RunOptions unchecked{.runsChecks = false};
        Trace again = Runner(m_module, m_setup, m_catalogue, unchecked).run({trace.clusters}, true);
        trace.isLogged = again.isLogged;
        trace.accesses = std::move(again.accesses);
        trace.offsets = std::move(again.offsets);
        trace.written = std::move(again.written);
        trace.barriers = std::move(again.barriers);
    }

    /// Runs the blocks one after the other. If that turns out to be too much, it runs a sample, unless blocks wait for
    /// each other. The first blocks then stand for it, since a block may wait for all those before it.
    Trace inOrder() {
        const auto estimateOf = [&](const Trace& soFar) {
            return Estimate{m_setup, soFar.work, soFar.clusters.size()};
        };
        const auto isEnough = [&](const Trace& soFar) {
            return maySample() && soFar.clusters.size() >= estimateOf(soFar).sampleSize() &&
                   callsForSample(estimateOf(soFar));
        };
        const auto report = [&](const Trace& soFar) {
            if (m_options.progress) {
                m_options.progress(static_cast<double>(soFar.clusters.size() - 1) /
                                   static_cast<double>(m_candidates.size()));
            }
        };
        Trace first = m_runner.run({m_candidates, m_options.onlyBlock, isEnough}, m_options.keepsLog, report);
        if (!first.isComplete || first.clusters.size() == m_candidates.size() ||
            first.blocksAtOnce > m_setup.cluster.count()) {
            return first;
        }
        const NumberSet sample = sampleOf(m_grid, estimateOf(first).sampleSize());
        Trace sampled = m_runner.run({sample}, m_options.keepsLog);
        if (waitsInVain(sampled)) {
            return first;
        }
        m_chosen = sample.size();
        return sampled;
    }

    const ptx::Module& m_module;
    const Setup& m_setup;
    const Catalogue& m_catalogue;
    const RunOptions& m_options;
    Runner m_runner;
    Dim3 m_grid; ///< In clusters.
    Choice m_kind;
    NumberSet m_candidates;                      ///< The clusters that run, unless a sample is taken.
    std::int64_t m_chosen = m_candidates.size(); ///< How many clusters were to run, if a finding has ended the run.
};

} // namespace

Trace run(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue, const RunOptions& options) {
    return LaunchRun(module, setup, catalogue, options).run();
}

} // namespace warplens::trace
