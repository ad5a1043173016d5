#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/linear/triton_type.hpp"

namespace warplens::linear {

/// An operand of a catalogue atom, which a tensor in registers repeats over its warps and registers.
struct AtomOperand {
    MmaAtom atom;
    Operand operand = Operand::A;
    /// The tensor's rows are the operand's columns. That is the rule for B, which Triton takes as (K, N) and CuTe as
    /// (N, K).
    bool isTransposed = false;
    /// The tensor's own thread/value layout over the atom's tile, in CuTe's coordinates.
    Layout tv;
};

/// Finds the atom that takes the tensor's registers as they are: its lanes and first registers are the atom's, and all
/// its other bases lead to other tiles. Of several atoms it prefers one for the tensor's element type and role.
[[nodiscard]] std::optional<AtomOperand> atomOperandOf(const TritonType& tensor, const Catalogue& catalogue);

} // namespace warplens::linear
