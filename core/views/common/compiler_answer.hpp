#pragma once

#include "core/views/common/view_type.hpp"

namespace warplens {

/// Runs `evaluate`, which evaluates `select` or else the source's last statement. If that has no value and the recipe
/// allows it, the real compiler is asked instead, and the result carries a warning that says so.
/// Throws InputError and ToolError.
[[nodiscard]] Evaluation evaluateOrAskCompiler(const std::function<Evaluation()>& evaluate, const std::string& select,
                                               const Recipe& recipe, const Tools& tools);

/// If the recipe allows it, asks the compiler for each type without a value whose name says that it is a layout, a
/// shape or a stride. Each takes a compilation, so other names are left as they are.
void askCompilerForLayouts(Outline& outline, const Recipe& recipe, const Tools& tools);

} // namespace warplens
