#pragma once

#include "core/cute/analysis/formulas.hpp"
#include "core/linear/triton_type.hpp"

namespace warplens::linear {

/// Formulas of masks, shifts and XORs: for a tensor's coordinates from a thread and a register, or for a buffer's
/// offset from its coordinates.
[[nodiscard]] Formulas formulasOf(const TritonType& type);

/// What a figure calls a dimension: `row` and `col` in a matrix, and otherwise `dim0`, `dim1` and so on.
[[nodiscard]] std::string axisNameOf(std::size_t dim, std::size_t rank);

} // namespace warplens::linear
