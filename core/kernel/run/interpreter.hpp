#pragma once

// A run of a launch: the simulator, with the observers that record and check it.

#include "core/kernel/trace/launch.hpp"

#include <functional>

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

class Provenance;

struct RunOptions {
    /// Also undefined values and convergence. Without them, only faults and hangs are found.
    bool runsChecks = true;
    /// Blocks, warps and lanes take their turns from the last to the first, which shows what depends on their order.
    bool isReversed = false;
    std::function<void(std::int64_t blocksDone)> progress;
    std::optional<std::int64_t> onlyBlock;
    Provenance* provenance = nullptr; ///< Gets where the written values came from. It needs `onlyBlock`.
    std::string_view compilerLog;     ///< Its warnings tell of constant subscripts that are out of range.
    std::string_view mainFile;        ///< As that log names it.
};

/// Throws InputError for an instruction that is not supported and for a run past the limits, and Cancelled.
[[nodiscard]] Trace run(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue,
                        const RunOptions& options = {});

} // namespace warplens::trace
