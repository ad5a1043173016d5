#pragma once

#include "gpu/kernels/matmul_plan.hpp"

namespace warplens {

/// Writes the PTX that computes the plan's product. Block 0 multiplies the first plane of A and B, and adds up C. Every
/// block reports which elements of the first tile its threads held. The buffers are:
///
///     A, B        planes of the operand's `global` layout
///     names of C  a word for each cell, column-major
///     C           the same, as integers
///     held A, B   planes of `blockThreads` × `values` elements, each thread's padded to reportBytes
///     held C      for each thread and value, the name of the cell that it was added to
[[nodiscard]] std::string matmulPtx(const MatmulPlan& plan);

/// How many bytes one thread gets in a plane of the buffer "held A" or "held B".
[[nodiscard]] std::int64_t reportBytes(const MatmulPlan& plan, Operand operand);

} // namespace warplens
