#pragma once

#include "core/lang/value/value.hpp"
#include "gpu/kernels/target.hpp"

namespace warplens {

class Catalogue;

/// A small CUDA kernel around one instruction, ready to paste.
struct AtomKernel {
    std::string name; ///< The name of the atom that the kernel runs.
    std::string source;
    Target target;
};

/// Writes the kernel for an atom, or for the atom inside a tiled MMA or a tiled copy. If `value` is a block that CuTe
/// printed, `chosen` names its atom. Throws InputError for any other value, and for an instruction whose operands the
/// catalogue does not describe.
[[nodiscard]] AtomKernel atomKernelOf(const Value& value, std::string_view chosen, const Catalogue& catalogue);

} // namespace warplens
