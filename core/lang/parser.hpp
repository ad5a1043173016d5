#pragma once

#include "core/lang/syntax.hpp"

#include <string_view>

namespace warplens {

/// Parses statements, which end at a `;` or a line break: expressions, printed blocks, and either of them given a
/// name by `name =`, `name :`, `auto name =` or `using name =`.
[[nodiscard]] Program parse(std::string_view source);

} // namespace warplens
