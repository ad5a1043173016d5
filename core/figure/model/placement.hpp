#pragma once

#include "core/cute/analysis/ownership.hpp"

#include <optional>
#include <span>
#include <vector>

namespace warplens {

/// Where the grids of a figure stand among each other. For an MMA, A is at (1,0), B at (0,1) and C at (1,1):
///
///          B
///     A    C
struct Placement {
    /// For each grid, its row and its place in that row. Within a row, the grids are listed from left to right.
    std::vector<Cell> positions;
    /// True if the grids line up in columns too, as in a table. A last grid that is alone in its column then spans all
    /// rows. Otherwise each row is packed from the left.
    bool isTable = false;
    /// A cell's width over its height. Without one, it follows from the labels.
    std::optional<double> cellAspect;

    /// The grid next to `grid`, one step in `direction`, if there is one.
    [[nodiscard]] std::optional<std::size_t> neighbourOf(std::size_t grid, Cell direction) const;
};

/// Positions for rows that have so many grids each.
[[nodiscard]] std::vector<Cell> inRows(std::span<const std::int64_t> gridsPerRow);

} // namespace warplens
