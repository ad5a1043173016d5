#pragma once

#include "core/views/banks/cute_tables.hpp"

#include <span>

namespace warplens {

/// Another layout for the same tile, in which every copy's vectors are whole and aligned.
struct Fix {
    ComposedLayout layout;
    /// What differs from the given layout, such as "Swizzle<3,3,3>" or "stride 64 → 72".
    std::string change;
    /// How many more bytes it takes, going by `cosize`. It is negative if padding is dropped.
    std::int64_t extraBytes = 0;
    std::vector<CostSummary> costs; ///< What each copy costs on this layout.

    [[nodiscard]] std::int64_t wavefronts() const;
    [[nodiscard]] bool isConflictFree() const;
};

struct SearchedCopy {
    std::string name;
    const TiledCopy* copy = nullptr;
    const Traffic* traffic = nullptr; ///< The copy's instructions, whose vectors a fix must keep whole.
    /// What the copy costs on the given layout, or nothing if it does not fit that layout.
    std::optional<CostSummary> present;
};

struct FixSearch {
    /// The fixes that are better than the given layout, sorted by their wavefronts and then by their extra bytes.
    std::vector<Fix> fixes;
    std::string obstacle;       ///< Says what is in the way, if neither the given layout nor any fix is conflict-free.
    bool isOfBytesOnly = false; ///< True if the fixes only save bytes, and no wavefronts.
};

/// Searches for better layouts than `given`. It first tries swizzles and paddings. If those cost extra bytes it also
/// tries strips, and as a last resort swizzled paddings. There must be at least one copy.
[[nodiscard]] FixSearch searchFixes(const Tensor& given, std::span<const SearchedCopy> copies);

} // namespace warplens
