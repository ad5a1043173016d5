#include "core/kernel/run/interpreter.hpp"

#include "core/kernel/checks/convergence.hpp"
#include "core/kernel/checks/definedness.hpp"
#include "core/kernel/checks/subscripts.hpp"
#include "core/kernel/run/budget.hpp"
#include "core/kernel/run/provenance_tracker.hpp"
#include "core/kernel/run/race_search.hpp"
#include "core/kernel/run/recorder.hpp"
#include "core/kernel/run/variable_recorder.hpp"
#include "core/kernel/sim/scheduler.hpp"

namespace warplens::trace {

Trace run(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue, const RunOptions& options) {
    LaunchState launch(module, setup, catalogue);
    launch.isReversed = options.isReversed;
    Budget budget(launch, options.onlyBlock ? 1 : setup.launch.grid.count(), options.progress);
    launch.add(budget);
    Recorder recorder(launch);
    launch.add(recorder);
    std::optional<ProvenanceTracker> provenance;
    if (options.provenance != nullptr) {
        launch.add(provenance.emplace(*options.provenance));
    }
    std::optional<VariableRecorder> variables;
    if (options.variables != nullptr && options.outline != nullptr) {
        launch.add(variables.emplace(*options.variables, module, *options.outline));
    }
    if (options.runsChecks) {
        ConvergenceCheck convergence;
        launch.add(convergence);
        DefinednessCheck definedness(setup);
        launch.add(definedness);
        SubscriptCheck subscripts(options.compilerLog, options.mainFile);
        if (subscripts.hasSuspects()) {
            launch.add(subscripts);
        }
        simulateAndFindRaces(launch, catalogue, options.onlyBlock);
        definedness.finish(launch.trace);
    } else {
        simulate(launch, options.onlyBlock);
    }
    recorder.finish();
    return std::move(launch.trace);
}

} // namespace warplens::trace
