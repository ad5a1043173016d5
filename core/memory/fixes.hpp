#pragma once

#include "core/memory/traffic.hpp"

#include <span>

namespace warplens {

/// A layout with one mode counts as a column.
[[nodiscard]] MemoryTile memoryTileOf(const Tensor& tensor, int elementBits);

/// Another layout for the same tile, in which every copy's vectors are whole and aligned.
struct Fix {
    ComposedLayout layout;
    std::string change;          ///< "Swizzle<3,3,3>", "stride 64 → 72".
    std::int64_t extraBytes = 0; ///< By `cosize`. Negative where it drops a padding.
    std::vector<Tally> tallies;  ///< For each copy.

    [[nodiscard]] std::int64_t wavefronts() const;
    [[nodiscard]] bool isConflictFree() const;
};

struct NamedTraffic {
    std::string name;
    const Traffic* traffic;
};

struct FixSearch {
    std::vector<Fix> fixes; ///< By wavefronts, then by extra bytes. Only those that are better than the given layout.
    std::string obstacle;   ///< What is in the way, if neither that nor any of them is conflict-free.
};

/// Tries swizzles and paddings of `given`, and both together if neither will do. There is at least one copy.
[[nodiscard]] FixSearch searchFixes(const Tensor& given, std::span<const NamedTraffic> copies);

} // namespace warplens
