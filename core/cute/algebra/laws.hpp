#pragma once

// CuTe accepts some inputs for which its answer breaks the operation's own law. Each function here checks one answer,
// and gives a counterexample in words if it finds one. A layout with unknown integers or basis strides is not checked.

#include "core/cute/layout/tiler.hpp"

#include <optional>
#include <string>

namespace warplens {

/// Layouts up to this size are checked at every index, and larger ones at this many.
inline constexpr std::int64_t indicesCheckedForLaws = 16384;

[[nodiscard]] std::optional<std::string> compositionCounterexample(const Layout& outer, const Tiler& tiler);
[[nodiscard]] std::optional<std::string> divideCounterexample(const Layout& layout, const Tiler& tiler);
[[nodiscard]] std::optional<std::string> productCounterexample(const Layout& block, const Tiler& tiler);
[[nodiscard]] std::optional<std::string> leftInverseCounterexample(const Layout& layout);

} // namespace warplens
