#pragma once

#include "core/cute/layout/tiler.hpp"

namespace warplens {

/// Returns the value of `layout` at `coord`, where `_` counts as 0. With basis strides it is itself a coordinate. A
/// number may stand for any part of the coordinate, and the last mode of that part is unbounded.
[[nodiscard]] IntTuple valueAt(const Layout& layout, const Tiler& coord);

/// Adds two values of layouts: two numbers, or two coordinates component by component.
[[nodiscard]] IntTuple sum(const IntTuple& left, const IntTuple& right);

/// Implements CuTe's `idx2crd`, which turns `index`, or each number in it, into a coordinate that is nested like
/// `shape`. The last mode is unbounded.
[[nodiscard]] IntTuple coordinateOf(const IntTuple& index, const IntTuple& shape);

/// Returns the coordinate at which a compact `layout` has the offset `offset`, nested like its shape.
[[nodiscard]] IntTuple coordinateWithOffset(const Layout& layout, const Integer& offset);
/// Returns the coordinate at which a compact `layout` has the offset `offset`, with one number for each mode.
[[nodiscard]] IntTuple flatCoordinateWithOffset(const Layout& layout, const Integer& offset);

/// Returns the layout that maps each coordinate of `shape` to itself.
[[nodiscard]] Layout identityLayout(const IntTuple& shape);

/// Returns the extent of the values that `layout` spans. That is a tuple if it has basis strides.
[[nodiscard]] IntTuple coshape(const Layout& layout);
[[nodiscard]] Integer cosize(const Layout& layout);

} // namespace warplens
