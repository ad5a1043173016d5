#pragma once

#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/trace/trace_plan.hpp"

#include <memory>

namespace warplens {

class Catalogue;
namespace trace {
struct Form;
struct Sequence;
} // namespace trace

/// Compiles a source, and traces the launches of a plan.
struct Tracer {
    const Catalogue& catalogue;
    compiler::Compile compile; ///< Runs the compiler. It is called from two threads at once.
    bool guesses = false; ///< If true, the blanks in a plan are guessed. Otherwise only a launch without a grid or a
                          ///< block is completed, from the source.
    std::function<void(double share)> progress;
    /// Reads a header from disk. Without it, headers reach the compiler unchanged, and are not saved in a document.
    ReadText readText;
    ReadData readData;
    bool keepsLog = true; ///< As in RunOptions. Figures, lists of accesses and verification use the log.
    /// If true, the trace does not wait for a slow compilation of the optimized code, and has pending costs instead.
    bool defersCosts = false;

    /// Traces the plan's launches in order. Throws InputError, ToolError if the compiler fails, or Cancelled. Even
    /// then, `form` gets whatever had been learnt about the kernels.
    [[nodiscard]] std::shared_ptr<const trace::Sequence> trace(const std::string& source,
                                                               const std::vector<std::string>& definitions,
                                                               TracePlan plan, trace::Form* form = nullptr) const;
};

} // namespace warplens
