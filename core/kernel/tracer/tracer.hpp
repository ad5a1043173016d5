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

/// From source and a plan to the traces of its launches.
struct Tracer {
    const Catalogue& catalogue;
    compiler::Compile compile; ///< It is called from two threads at once.
    bool guesses = false;      ///< Otherwise a blank in the plan is an error.
    std::function<void(double share)> progress;
    ReadText readText; ///< Without it, headers on disk reach the compiler as they are, and no document gets them.

    /// `form` gets as much as was learnt, even if this throws: InputError, ToolError if the compiler fails, or
    /// Cancelled.
    [[nodiscard]] std::shared_ptr<const trace::Sequence> trace(const std::string& source,
                                                               const std::vector<std::string>& definitions,
                                                               TracePlan plan, trace::Form* form = nullptr) const;
};

} // namespace warplens
