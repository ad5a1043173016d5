#pragma once

#include "core/views/banks/cute_tables.hpp"

#include <span>

namespace warplens {

/// Another layout for the same tile, in which every copy's vectors are whole and aligned.
struct Fix {
    ComposedLayout layout;
    std::string change;             ///< "Swizzle<3,3,3>", "stride 64 → 72".
    std::int64_t extraBytes = 0;    ///< By `cosize`. Negative where it drops a padding.
    std::vector<CostSummary> costs; ///< For each copy.

    [[nodiscard]] std::int64_t wavefronts() const;
    [[nodiscard]] bool isConflictFree() const;
};

struct SearchedCopy {
    std::string name;
    const TiledCopy* copy = nullptr;
    const Traffic* traffic = nullptr;   ///< With the vectors that a fix must keep whole.
    std::optional<CostSummary> present; ///< On the given layout, unless it does not fit that.
};

struct FixSearch {
    std::vector<Fix> fixes; ///< By wavefronts, then by extra bytes. Only those that are better than the given layout.
    std::string obstacle;   ///< What is in the way, if neither that nor any of them is conflict-free.
    bool isOfBytesOnly = false; ///< The fixes save bytes, and no wavefronts.
};

/// Tries swizzles and paddings of `given`, then strips if those cost bytes, and swizzled paddings as a last resort.
/// There is at least one copy.
[[nodiscard]] FixSearch searchFixes(const Tensor& given, std::span<const SearchedCopy> copies);

} // namespace warplens
