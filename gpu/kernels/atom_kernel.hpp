#pragma once

#include "core/lang/value/value.hpp"
#include "gpu/kernels/target.hpp"

namespace warplens {

class Catalogue;

/// A small CUDA kernel around one instruction, ready to paste.
struct AtomKernel {
    std::string name; ///< The atom's.
    std::string source;
    Target target;
};

/// For an atom, or that of a tiled MMA or copy. `chosen` names the atom behind a printed block. Throws InputError for
/// any other value, and for an instruction whose operands the catalogue does not describe.
[[nodiscard]] AtomKernel atomKernelOf(const Value& value, std::string_view chosen, const Catalogue& catalogue);

} // namespace warplens
