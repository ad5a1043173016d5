#pragma once

#include "core/cute/analysis/ownership.hpp"

#include <optional>
#include <span>
#include <vector>

namespace warplens {

/// Where the grids of a figure stand among each other, unless another way is more legible. For an MMA, A is at (1,0), B
/// at (0,1) and C at (1,1):
///
///          B
///     A    C
struct Placement {
    /// The position of a grid that is not drawn.
    static constexpr Cell nowhere{-2, -2};

    /// For each grid, its row and its place in that row.
    std::vector<Cell> positions;
    /// True if the grids line up in columns too, as in a table. A last grid that is alone in its column then spans all
    /// rows. Otherwise each row is packed from the left.
    bool isTable = false;
    /// The least width of a cell over its height. Without one, the shape follows from the labels and the room.
    std::optional<double> cellAspect;

    /// The grid next to `grid`, one step in `direction`, if there is one.
    [[nodiscard]] std::optional<std::size_t> neighbourOf(std::size_t grid, Cell direction) const;
};

/// Positions for rows that have so many grids each.
[[nodiscard]] std::vector<Cell> inRows(std::span<const std::int64_t> gridsPerRow);

} // namespace warplens
