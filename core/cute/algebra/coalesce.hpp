#pragma once

#include "core/cute/layout/tiler.hpp"

namespace warplens {

/// Rewrites `layout` with fewer modes by dropping size-1 modes and fusing contiguous neighbours.
/// Only what is static is dropped or fused.
///
/// Law: size(result) == size(layout), and result(i) == layout(i) for each i below that size.
/// Example: (4,8):(1,4) becomes 32:1, because the second mode starts where the first one ends.
[[nodiscard]] Layout coalesce(const Layout& layout);

/// Coalesces each part of `layout` that a leaf of `profile` stands for.
[[nodiscard]] Layout coalesce(const Layout& layout, const IntTuple& profile);

/// Returns the modes of coalesce(layout), except that a last mode of size 1 is kept.
///
/// Law: it agrees with `layout` past its size too, where the last mode carries on.
[[nodiscard]] std::vector<Mode> coalesceUnbounded(const Layout& layout);

/// Gives size 1 to every mode of stride `_0`.
[[nodiscard]] Layout filterZeros(const Layout& layout);

/// Removes the modes of stride `_0`, and coalesces the rest. Law: the result has the same set of offsets.
[[nodiscard]] Layout filter(const Layout& layout);

} // namespace warplens
