#pragma once

#include "core/cute/layout/tiler.hpp"

namespace warplens {

/// Returns the layout that picks from `outer` the elements that `inner` names.
///
/// Law: result(i) == outer(inner(i)), and the result's shape refines inner's.
/// Example: (4,8):(8,1) with 2:4 takes elements 0 and 4, at offsets 0 and 1, and so is 2:1.
///
/// Like CuTe it composes each mode of `inner` alone, and checks divisibility only weakly and only for static
/// integers. So some answers break the law; `core/cute/algebra/laws.hpp` finds those.
[[nodiscard]] Layout composition(const Layout& outer, const Layout& inner);

/// Composes `outer` with a tiler, mode by mode. Modes that the tiler omits are dropped.
[[nodiscard]] Layout composition(const Layout& outer, const Tiler& tiler);

/// Returns the offsets by which `layout` must be repeated to fill the gaps in it and to reach the size of `target`.
///
/// Law: the result's offsets rise, and where each stride of `layout` is a multiple of the span below it,
/// (layout, result) names each offset once. Like CuTe it rounds down where one is not.
/// Example: 4:2 within 24 gives (2,3):(1,8).
[[nodiscard]] Layout complement(const Layout& layout, const IntTuple& target);
[[nodiscard]] Layout complement(const Layout& layout);

} // namespace warplens
