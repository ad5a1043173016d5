#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/figure/model/figure.hpp"
#include "core/linear/triton_type.hpp"

namespace warplens {

/// The owners of a tensor in registers, or the offsets of a buffer. Throws InputError past the limits.
[[nodiscard]] Figure tritonFigure(const linear::TritonType& type, const Catalogue& catalogue);

/// The grid of that figure.
[[nodiscard]] Grid tritonGrid(const linear::TritonType& type);

/// The grid on which a tensor is drawn, whose cells are its elements in row-major order. The matrices of a batch lie
/// below each other, and a long line is wrapped.
[[nodiscard]] Extent extentOf(const linear::Shape& shape);

} // namespace warplens
