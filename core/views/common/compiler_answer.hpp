#pragma once

#include "core/views/common/view_type.hpp"

namespace warplens {

/// Runs `evaluate`, which evaluates `select` or else the source's last statement. If that has no value and the recipe
/// allows it, the real compiler is asked instead, and the result carries a warning that says so.
/// Throws InputError and ToolError.
[[nodiscard]] Evaluation evaluateOrAskCompiler(const std::function<Evaluation()>& evaluate, const std::string& select,
                                               const Recipe& recipe, const Tools& tools);

} // namespace warplens
