#pragma once

#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/trace/trace_plan.hpp"
#include "core/lang/eval/evaluator.hpp"

namespace warplens {

/// A question for the real compiler about a C++ source.
struct TypeQuery {
    std::string source;
    std::string subject; ///< A type or an expression, as it could be written after the end of the source.
    const EvaluationOptions& options;
    const TracePlan& plan; ///< It has the source's headers and include folders.
};

/// Has the compiler work out the subject, and returns its type as a compiler spells it, or its value if it is an
/// integer constant. Nothing of the source is run. Throws InputError if it does not compile, and ToolError without a
/// compiler.
[[nodiscard]] std::string askCompiler(const TypeQuery& query, const compiler::Compile& compile,
                                      const ReadText& readText);

} // namespace warplens
