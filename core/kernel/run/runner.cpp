#include "core/kernel/run/runner.hpp"

#include "core/kernel/checks/convergence.hpp"
#include "core/kernel/checks/definedness.hpp"
#include "core/kernel/checks/races.hpp"
#include "core/kernel/checks/subscripts.hpp"
#include "core/kernel/run/cost_counter.hpp"
#include "core/kernel/run/pipeline_recorder.hpp"
#include "core/kernel/run/provenance_tracker.hpp"
#include "core/kernel/run/race_search.hpp"
#include "core/kernel/run/recorder.hpp"
#include "core/kernel/run/reuse_counter.hpp"
#include "core/kernel/run/variable_recorder.hpp"

namespace warplens::trace {
namespace {

class RoundWatcher : public Observer {
public:
    RoundWatcher(const Trace& trace, const Runner::Watch& watch, std::optional<std::size_t> maxAccesses)
        : m_trace(trace), m_watch(watch), m_maxAccesses(maxAccesses) {}

    void roundFinished(const Block& /*block*/) override {
        if (m_watch) {
            m_watch(m_trace);
        }
        if (m_maxAccesses && std::cmp_greater_equal(m_trace.work.warpAccesses, *m_maxAccesses)) {
            throw Halt();
        }
    }

private:
    const Trace& m_trace;
    const Runner::Watch& m_watch;
    std::optional<std::size_t> m_maxAccesses;
};

class WriterFinder : public Observer {
public:
    explicit WriterFinder(std::pair<std::size_t, Offset> byte) : m_array(byte.first), m_offset(byte.second) {}

    void accessed(const ArrayAccess& access) override {
        const Execution& execution = access.execution;
        forEachTurn(execution.launch, access.array == m_array && access.request.op != Op::Read ? access.lanes : 0,
                    [&](int lane) {
                        if (std::cmp_less(m_offset - access.offsets[lane], access.request.bytes)) {
                            execution.launch.trace.writer = {execution.threadOf(access.request.threadLaneOf(lane)),
                                                             execution.line(), execution.block.accesses};
                        }
                    });
    }

private:
    std::size_t m_array;
    Offset m_offset;
};

} // namespace

Trace Runner::run(const Portion& portion, bool keepsLog, const Watch& watch) {
    while (true) {
        try {
            return attempt(portion, keepsLog, watch);
        } catch (const UnexpectedWrite& write) {
            m_writtenArrays.insert(write.array);
        }
    }
}

Trace Runner::attempt(const Portion& portion, bool keepsLog, const Watch& watch) {
    LaunchState launch(m_module, m_setup, m_program);
    launch.isReversed = m_options.isReversed;
    RoundWatcher watcher(launch.trace, watch, m_options.maxAccesses);
    launch.add(watcher);
    ReuseCounter reuse(launch.trace, m_options.runsChecks);
    launch.add(reuse);
    std::optional<Recorder> recorder;
    if (keepsLog) {
        launch.add(recorder.emplace(launch, m_options.loggedBlock));
    }
    std::optional<CostCounter> costs;
    if (m_options.countsCosts) {
        launch.add(costs.emplace());
    }
    std::optional<WriterFinder> writer;
    if (m_options.watchedByte) {
        launch.add(writer.emplace(*m_options.watchedByte));
    }
    std::optional<ProvenanceTracker> provenance;
    if (m_options.provenance != nullptr) {
        launch.add(provenance.emplace(*m_options.provenance));
    }
    std::optional<VariableRecorder> variables;
    if (m_options.variables != nullptr && m_options.outline != nullptr) {
        launch.add(variables.emplace(*m_options.variables, m_module, *m_options.outline));
    }
    std::optional<PipelineRecorder> pipeline;
    if (m_options.pipeline != nullptr) {
        launch.add(pipeline.emplace(*m_options.pipeline, m_options.loggedBlock.value_or(0)));
    }
    if (m_options.runsChecks) {
        ConvergenceCheck convergence;
        launch.add(convergence);
        DefinednessCheck definedness(m_setup);
        launch.add(definedness);
        SubscriptCheck subscripts(m_options.compilerLog, m_setup.lines);
        if (subscripts.hasSuspects()) {
            launch.add(subscripts);
        }
        simulateAndFindRaces(launch, portion, m_writtenArrays);
        definedness.finish(launch.trace);
    } else {
        simulate(launch, portion);
    }
    reuse.finish();
    if (recorder) {
        recorder->finish();
    }
    if (costs) {
        launch.trace.costs = costs->costs();
    }
    return std::move(launch.trace);
}

} // namespace warplens::trace
