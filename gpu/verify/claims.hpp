#pragma once

#include "core/cute/analysis/descriptor.hpp"
#include "gpu/kernels/mma_operation.hpp"
#include "gpu/verify/claim.hpp"

namespace warplens {

// The claim for each kind of value. `behind` is the catalogue's atom that the value is about. These functions throw
// NoProbe and InputError.

/// The arrangements of shared memory under which a wgmma is checked.
enum class SwizzleCoverage : std::uint8_t {
    Plain,    ///< Without a swizzle, in the atom's own majors.
    Swizzles, ///< Under each swizzle, in the atom's own majors.
    All,      ///< Under each swizzle, and for 16-bit operands in both majors.
};

[[nodiscard]] Claim mmaClaim(const MmaLayouts& claimed, const MmaAtom& behind, SwizzleCoverage modes,
                             const Catalogue& catalogue);
[[nodiscard]] Claim sharedLayoutClaim(const Value& layout, const WgmmaTile& operand, const Catalogue& catalogue);
[[nodiscard]] Claim matmulClaim(const TiledMma& mma, const MmaAtom& behind, const Route& route,
                                const Catalogue& catalogue);
[[nodiscard]] Claim copyClaim(const CopyAtom& claimed, const CopyInstruction& behind);
[[nodiscard]] Claim tiledCopyClaim(const TiledCopy& copy, const CopyInstruction& behind, const Route& route);
[[nodiscard]] Claim tritonClaim(const linear::TritonType& type, const Catalogue& catalogue);
[[nodiscard]] Claim tensorMapClaim(const TensorMap& claimed);

/// The instruction of an atom. For an atom on complex numbers, it is the real instruction that the atom repeats.
[[nodiscard]] MmaOperation operationOf(const MmaAtom& behind, const Catalogue& catalogue);

} // namespace warplens
