#pragma once

// A run of a launch: the simulator, with the observers that record and check it.

#include "core/kernel/trace/launch.hpp"

#include <functional>

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

class Provenance;
struct PipelineEvent;
struct SourceOutline;
struct VariableLog;

struct RunOptions {
    /// Whether to check races, undefined values and convergence. Without those checks, only faults and hangs are found.
    bool runsChecks = true;
    /// Blocks, warps and lanes take their turns from the last to the first, which shows what depends on their order.
    bool isReversed = false;
    /// Whether the trace gets the log of all accesses. It does only if the log has room for them.
    bool keepsLog = true;
    bool countsCosts = false;
    /// If true, a sample stands for any launch whose accesses would overflow a log, unless its blocks are listed.
    bool prefersSample = false;
    /// Is told which share of the work is done. It may be called from any thread, but from one at a time.
    std::function<void(double share)> progress;
    /// How many threads may run blocks, or 0 for one on each core. The trace is the same with any number.
    unsigned threads = 0;
    /// If set, these clusters run, whatever the launch chooses.
    std::optional<NumberSet> clusters;
    std::optional<std::int64_t> onlyBlock; ///< If set, only this block runs.
    /// If set, the log has only this block's accesses, and as many of them as it has room for.
    std::optional<std::int64_t> loggedBlock;
    /// If set, the run ends once its blocks have made this many accesses.
    std::optional<std::size_t> maxAccesses;
    /// If set, the trace says who last wrote this byte of this array.
    std::optional<std::pair<std::size_t, Offset>> watchedByte;
    /// If set, it receives the sources of the written values. That needs `onlyBlock`.
    Provenance* provenance = nullptr;
    /// If both are set, the log receives the values of the source's variables. That needs `onlyBlock`.
    VariableLog* variables = nullptr;
    const SourceOutline* outline = nullptr;
    /// If set, it receives what orders the pipeline of `loggedBlock`.
    std::vector<PipelineEvent>* pipeline = nullptr;
    /// The compiler's output, whose warnings point at constant subscripts that are out of range.
    std::string_view compilerLog;
};

/// Simulates a launch, or the blocks of it that Launch::blocks chooses, and returns its trace. Throws InputError for an
/// instruction that is not supported and for a run past the limits. It can also throw Cancelled.
[[nodiscard]] Trace run(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue,
                        const RunOptions& options = {});

} // namespace warplens::trace
