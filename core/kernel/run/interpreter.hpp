#pragma once

// A run of a launch: the simulator, with the observers that record and check it.

#include "core/kernel/trace/launch.hpp"

#include <functional>

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

class Provenance;
struct SourceOutline;
struct VariableLog;

struct RunOptions {
    /// Whether to check races, undefined values and convergence. Without those checks, only faults and hangs are found.
    bool runsChecks = true;
    /// Blocks, warps and lanes take their turns from the last to the first, which shows what depends on their order.
    bool isReversed = false;
    std::function<void(std::int64_t blocksDone)> progress;
    std::optional<std::int64_t> onlyBlock;
    /// If set, it receives the sources of the written values. That needs `onlyBlock`.
    Provenance* provenance = nullptr;
    /// If both are set, the log receives the values of the source's variables. That needs `onlyBlock`.
    VariableLog* variables = nullptr;
    const SourceOutline* outline = nullptr;
    /// The compiler's output, whose warnings point at constant subscripts that are out of range.
    std::string_view compilerLog;
    std::string_view mainFile; ///< The name that the compiler's log gives to the user's file.
};

/// Simulates a launch, and returns its trace. Throws InputError for an instruction that is not supported and for a run
/// past the limits. It can also throw Cancelled.
[[nodiscard]] Trace run(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue,
                        const RunOptions& options = {});

} // namespace warplens::trace
