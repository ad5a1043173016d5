#pragma once

#include "core/figure/model/figure.hpp"
#include "core/lang/value/value.hpp"

#include <span>
#include <vector>

namespace warplens {

/// The offsets of a layout or a tensor, beside its inputs if it came from a composition, divide or product. Else a
/// swizzled one stands beside its offsets before the swizzle, and any other beside its other slices. `slice` has a
/// coordinate for some of the modes past the second; the others are at 0.
[[nodiscard]] Figure offsetsFigure(const Value& value, std::span<const std::int64_t> slice);

/// The sizes of the modes past the second, or the number of an MMA's blocks, for a slicer. Empty for a value that has
/// none.
[[nodiscard]] std::vector<std::int64_t> sliceExtents(const Value& value);

} // namespace warplens
