#pragma once

#include "core/views/common/view_type.hpp"

namespace warplens {

/// Has the real compiler answer what the source's names and the subject of `options` need. Throws InputError if it
/// answers nothing because of an error, and ToolError.
[[nodiscard]] CompilerAnswers answersOfCompiler(EvaluationOptions options, const Recipe& recipe, const Tools& tools);

/// Runs `evaluate`, which evaluates `select` or else the source's last statement, with `options`. If that has no value
/// and the recipe allows it, the real compiler is asked, and the result carries a warning that says so.
/// Throws InputError and ToolError.
[[nodiscard]] Evaluation evaluateOrAskCompiler(const std::function<Evaluation(const EvaluationOptions&)>& evaluate,
                                               EvaluationOptions options, const std::string& select,
                                               const Recipe& recipe, const Tools& tools);

} // namespace warplens
