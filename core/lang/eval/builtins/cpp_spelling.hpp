#pragma once

#include "core/lang/eval/terms/term.hpp"

namespace warplens {

/// Writes a number, or the type of one of CuTe's values, as a template argument that compiles in any namespace.
/// Returns an empty string if the exact type is not known.
[[nodiscard]] std::string templateArgumentFor(const Term& term);

} // namespace warplens
