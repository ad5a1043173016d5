#pragma once

#include "core/cute/layout/layout.hpp"

namespace warplens {

/// Where to find the offsets 0, 1, 2… in `layout`, for as long as its static strides run without a gap.
///
/// Law: layout(result(i)) == i for each i below size(result).
[[nodiscard]] Layout rightInverse(const Layout& layout);

/// From an offset back to an index that has it. It needs static strides, each dividing the next larger.
///
/// Law: layout(result(layout(i))) == layout(i). CuTe's answer can break it where modes overlap.
[[nodiscard]] Layout leftInverse(const Layout& layout);

/// The longest run of offsets 0, 1, 2… that both layouts have at the same indices: a vector that a copy can use.
///
/// Law: first(result(i)) == i and second(result(i)) == i for each i below size(result).
[[nodiscard]] Layout maxCommonLayout(const Layout& first, const Layout& second);

} // namespace warplens
