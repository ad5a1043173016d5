#pragma once

#include "core/cute/layout/tiler.hpp"

namespace warplens {

/// The value of `layout` at `coord`, where `_` counts as 0. With basis strides it is itself a coordinate.
/// A number may stand for any part of the coordinate, and the last mode of that part is unbounded.
[[nodiscard]] IntTuple valueAt(const Layout& layout, const Tiler& coord);

/// Adds two values of layouts: two numbers, or two coordinates component by component.
[[nodiscard]] IntTuple sum(const IntTuple& left, const IntTuple& right);

/// CuTe's `idx2crd`: `index`, or each number in it, spelt out as a coordinate nested like `shape`.
/// The last mode is unbounded.
[[nodiscard]] IntTuple coordinateOf(const IntTuple& index, const IntTuple& shape);

/// The coordinate at which a compact `layout` has the offset `offset`, nested like its shape.
[[nodiscard]] IntTuple coordinateWithOffset(const Layout& layout, const Integer& offset);
/// The same with one number for each mode.
[[nodiscard]] IntTuple flatCoordinateWithOffset(const Layout& layout, const Integer& offset);

/// The layout that maps each coordinate of `shape` to itself.
[[nodiscard]] Layout identityLayout(const IntTuple& shape);

/// The extent of the values that `layout` spans; a tuple if it has basis strides.
[[nodiscard]] IntTuple coshape(const Layout& layout);
[[nodiscard]] Integer cosize(const Layout& layout);

} // namespace warplens
