#pragma once

#include "core/figure/model/figure.hpp"
#include "core/lang/value/value.hpp"

#include <span>
#include <vector>

namespace warplens {

/// The offsets of a layout or a tensor, beside its inputs if it came from a composition, divide or product.
/// `slice` has a coordinate for some of the modes past the second; the others are at 0.
[[nodiscard]] Figure offsetsFigure(const Value& value, std::span<const std::int64_t> slice);

/// A rank-2 layout read as (thread, value) over `tile`.
[[nodiscard]] Figure threadValueFigure(const Layout& layout, Extent tile);

/// The sizes of the modes past the second, for a slicer. Empty for a value that has none.
[[nodiscard]] std::vector<std::int64_t> sliceExtents(const Value& value);

/// Explains that a TV layout's index is a name for a coordinate of `grid`, not an address.
[[nodiscard]] Note indexNote(const Grid& grid);

} // namespace warplens
