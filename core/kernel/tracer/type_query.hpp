#pragma once

#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/trace/trace_plan.hpp"
#include "core/lang/eval/evaluator.hpp"

namespace warplens {

/// A C++ source that the real compiler is asked about.
struct TypeQuery {
    std::string source;
    EvaluationOptions options; ///< Each of its definitions is taken as a macro.
    const TracePlan& plan;     ///< It has the source's headers and include folders.
    const compiler::Compile& compile;
    const ReadText& readText;
    /// Definitions that hold only after the source's last `#include`, so that they replace no name of a library.
    std::vector<std::string> lateMacros;
};

/// The error of a question that does not compile as it was put, although the source may.
class FaultyQuestion : public InputError {
public:
    using InputError::InputError;
};

/// Has the compiler answer all the questions in one compilation. Nothing of the source is run. A type is answered as a
/// compiler spells it, and a number as a cast. A question that does not compile, or whose answer is too long to be
/// read, is left out. Throws InputError if none compiles, and ToolError without a compiler.
[[nodiscard]] CompilerAnswers askCompiler(const TypeQuery& query, std::vector<CompilerQuestion> questions);

} // namespace warplens
