#pragma once

#include "core/figure/model/figure.hpp"

#include <cstdint>
#include <vector>

namespace warplens {

/// What a figure of owners shows as its cells grow.
enum class Detail : std::uint8_t {
    Warps,     ///< Blocks, named by their warps.
    Atoms,     ///< Also the cells, and which repeat each block is.
    Lanes,     ///< Each cell's thread and value.
    Registers, ///< Also the value's register.
};
inline constexpr Names<Detail, 4> detailNames{"a level of detail", {"warps", "atoms", "lanes", "registers"}};

// Thresholds, in pixels as the reader sees them.
inline constexpr double minLegiblePx = 7; ///< For text, and for lines between cells.
inline constexpr double minBandedPx = 10; ///< For a shared cell to have a band for each owner.
inline constexpr double minBlockPx = 12;  ///< For outlines, which would hide smaller blocks.

inline constexpr std::size_t maxBands = 8;

/// The levels that the figure has, coarsest first. None if it has no owners.
[[nodiscard]] std::vector<Detail> detailsOf(const Figure& figure);

/// The level for cells that look `cellHeightPx` high.
[[nodiscard]] Detail detailAt(const Figure& figure, double cellHeightPx);

/// A height of cells at which `detail` reads well.
[[nodiscard]] double cellHeightFor(Detail detail);

} // namespace warplens
