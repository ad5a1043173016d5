#pragma once

#include "core/cute/layout/layout.hpp"

namespace warplens {

/// Returns the layout that gives the index at which `layout` has each offset 0, 1, 2…, for as long as its static
/// strides leave no gap.
///
/// Law: layout(result(i)) == i for each i below size(result).
[[nodiscard]] Layout rightInverse(const Layout& layout);

/// Returns the layout that maps an offset of `layout` back to an index that has it. The strides must be static, and
/// each must divide the next larger one.
///
/// Law: layout(result(layout(i))) == layout(i). CuTe's answer can break it where modes overlap.
[[nodiscard]] Layout leftInverse(const Layout& layout);

/// Returns the longest run of offsets 0, 1, 2… that both layouts have at the same indices: a vector that a copy can
/// use.
///
/// Law: first(result(i)) == i and second(result(i)) == i for each i below size(result).
[[nodiscard]] Layout maxCommonLayout(const Layout& first, const Layout& second);

} // namespace warplens
