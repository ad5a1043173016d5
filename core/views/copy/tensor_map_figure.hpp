#pragma once

#include "core/cute/atoms/tensor_map.hpp"
#include "core/figure/model/figure.hpp"
#include "core/lang/value/value.hpp"

namespace warplens {

/// Returns the value's tensor map, if it is one, or is a TMA atom or copy whose tensor is known. Otherwise null.
[[nodiscard]] const TensorMap* tensorMapOf(const Value& value);

/// Draws the box in the tensor, and then its bytes in shared memory. A cell is one chunk of 16 bytes. Throws InputError
/// if the box cannot be loaded. `map` is that of `value`.
[[nodiscard]] Figure tensorMapFigure(const TensorMap& map, const Value& value);

/// Returns the cell of that figure that has this byte of shared memory, counted from the destination.
[[nodiscard]] CellRef cellOfSharedByte(std::int64_t byte);

} // namespace warplens
