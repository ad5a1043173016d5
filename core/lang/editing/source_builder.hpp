#pragma once

// These functions write CuTe source from a few numbers, for those who do not know its syntax yet. If the numbers do not
// fit together, each throws an InputError that says what would fit.

#include "core/base/diagnostic.hpp"
#include "core/cute/analysis/ownership.hpp"
#include "core/cute/atoms/catalogue.hpp"

#include <string>

namespace warplens {

struct MmaPlan {
    std::string atom;
    /// How many atoms stand side by side along each axis. For an atom of one warp, these are warps.
    PerAxis<std::int64_t> atoms{{1, 1, 1}};
    PerAxis<std::int64_t> tile{};
};

struct CopyPlan {
    std::string instruction; ///< The copy operation of one thread, such as `UniversalCopy<uint128_t>`.
    std::string type;
    std::int64_t warps = 1;
    Extent tile;
    bool isRowMajor = true;
};

/// A box of a row-major matrix.
struct TensorMapPlan {
    std::string type;
    Extent tensor;
    Extent box;
    Cell first;
    std::int64_t swizzleBytes = 0;
};

/// Returns the tile in which nothing is repeated. Any other is a multiple of it.
[[nodiscard]] PerAxis<std::int64_t> smallestTile(const MmaPlan& plan, const Catalogue& catalogue);

[[nodiscard]] std::string sourceOf(const MmaPlan& plan, const Catalogue& catalogue);

/// Writes a tiled copy in which neighbouring threads take neighbouring vectors along the contiguous axis.
[[nodiscard]] std::string sourceOf(const CopyPlan& plan, const Catalogue& catalogue);

[[nodiscard]] std::string sourceOf(const TensorMapPlan& plan);

/// Writes a copy, such as an `ldmatrix`, of one operand of the MMA.
[[nodiscard]] std::string sourceOfOperandCopy(const MmaPlan& plan, Operand operand, const std::string& instruction,
                                              const Catalogue& catalogue);

} // namespace warplens
