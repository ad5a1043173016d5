#pragma once

// Writes CuTe source from a few numbers, for those who do not know its syntax yet.
// Each function throws InputError, which says what would fit, for numbers that do not.

#include "core/base/diagnostic.hpp"
#include "core/cute/analysis/ownership.hpp"
#include "core/cute/atoms/catalogue.hpp"

#include <string>

namespace warplens {

struct MmaPlan {
    std::string atom;
    PerAxis<std::int64_t> atoms{{1, 1, 1}}; ///< How many stand side by side: warps, for an atom of one warp.
    PerAxis<std::int64_t> tile{};
};

struct CopyPlan {
    std::string instruction; ///< Of one thread, such as `UniversalCopy<uint128_t>`.
    std::string type;
    std::int64_t warps = 1;
    Extent tile;
    bool isRowMajor = true;
};

/// The tile in which nothing is repeated. Any other is a multiple of it.
[[nodiscard]] PerAxis<std::int64_t> smallestTile(const MmaPlan& plan, const Catalogue& catalogue);

[[nodiscard]] std::string sourceOf(const MmaPlan& plan, const Catalogue& catalogue);

/// Neighbouring threads take neighbouring vectors along the contiguous axis.
[[nodiscard]] std::string sourceOf(const CopyPlan& plan, const Catalogue& catalogue);

/// A copy, such as an `ldmatrix`, of one operand of the MMA.
[[nodiscard]] std::string sourceOfOperandCopy(const MmaPlan& plan, Operand operand, const std::string& instruction,
                                              const Catalogue& catalogue);

} // namespace warplens
