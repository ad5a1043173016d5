#pragma once

#include "core/linear/linear_layout.hpp"

namespace warplens::linear {

/// The name of the definition by which the user gives the shape, for a layout that has none of its own.
inline constexpr std::string_view shapeName = "tensor_shape";

/// Reads a shape such as "16x4x4" or "[16, 4, 4]". Throws InputError.
[[nodiscard]] Shape parseShape(std::string_view text);

/// Writes a shape as in "16x4x4".
[[nodiscard]] std::string shapeText(const Shape& shape);

/// Throws InputError unless the extents are powers of two, and make at most 2 to the power of `maxBits` elements.
void requireShape(const Shape& shape, int maxBits);

} // namespace warplens::linear
