#pragma once

// The grids that show one warp's access on the banks, whether a copy or a traced kernel makes it.

#include "core/figure/model/figure.hpp"
#include "core/hardware/banks.hpp"

#include <numeric>

namespace warplens {

/// A grid in which each active lane has the `values` cells that `cellOf(lane, value)` gives.
template <class CellOf>
Grid footprint(Grid grid, const WarpAccess& access, std::int64_t values, const CellOf& cellOf) {
    std::vector<std::int32_t> lanes(warpSize);
    std::iota(lanes.begin(), lanes.end(), 0);
    std::vector<std::int64_t> indices(warpSize * values, -1);
    for (const std::int32_t lane : lanes) {
        for (std::int64_t value = 0; access.isActive(lane) && value < values; ++value) {
            indices[lane * values + value] = grid.extent.indexOf(cellOf(lane, value));
        }
    }
    grid.content = Ownership(grid.extent, std::move(lanes), indices);
    grid.isFootprint = true;
    for (const Extent run : {Extent{1, values}, Extent{values, 1}}) {
        const auto fillsRun = [&](std::int32_t lane) {
            const Cell first = cellOf(lane, 0);
            bool isWhole = first.row % run.rows == 0 && first.col % run.cols == 0;
            for (std::int64_t value = 0; value < values; ++value) {
                isWhole =
                    isWhole && cellOf(lane, value) == Cell{first.row + value % run.rows, first.col + value % run.cols};
            }
            return isWhole;
        };
        const bool isInRuns = std::ranges::all_of(
            grid.ownership()->threads(), [&](std::int32_t lane) { return !access.isActive(lane) || fillsRun(lane); });
        grid.run = isInRuns && grid.extent.rows % run.rows == 0 && grid.extent.cols % run.cols == 0 ? run : grid.run;
    }
    return grid;
}

/// The lanes, with a row for each phase. Those that collide are marked.
[[nodiscard]] Grid lanesGridOf(const WarpAccess& access);

/// The lanes on their banks, with a row for each wavefront.
[[nodiscard]] Grid banksGridOf(const WarpAccess& access);

/// Describes the first collision, of one phase or of all, and says how many more there are.
[[nodiscard]] std::string collisionsKey(const WarpAccess& access, std::optional<std::size_t> phase);

} // namespace warplens
