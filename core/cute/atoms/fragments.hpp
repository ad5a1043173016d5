#pragma once

#include "core/cute/algebra/tensor.hpp"
#include "core/cute/atoms/mma_atom.hpp"

namespace warplens {

/// Implements CuTe's `make_fragment_A/B/C`, which returns what the instruction takes for a partition of that operand.
/// That is an array of registers, a tensor of shared-memory descriptors, or a region of tensor memory.
[[nodiscard]] Tensor makeFragment(const MmaAtom& atom, Operand operand, const Tensor& partition);

} // namespace warplens
