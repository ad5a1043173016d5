#include "core/figure/model/figure.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace warplens {

bool haveSameGrids(const Figure& left, const Figure& right) {
    return std::ranges::equal(listedGrids(left), listedGrids(right), {}, drawnExtent, drawnExtent);
}

void assignOwners(Grid& grid, const Layout& tv, const Layout& threadIds, AtomMap outlined, std::int32_t lanes) {
    grid.content = Ownership(grid.extent, tv, threadIds, lanes);
    grid.blocks = findBlocks(*grid.ownership(), std::move(outlined));
    groupRowsByWarp(grid);
    grid.formulas = ownerFormulas(grid.extent, tv, threadIds, grid.isTransposed, lanes);
    for (Formula& step : grid.formulas.steps) {
        const std::string& axis = (step.name == "row") != grid.isTransposed ? grid.rowAxis : grid.colAxis;
        step.meaning = step.isResult && axis != step.name ? axis : "";
    }
}

void groupRowsByWarp(Grid& grid) {
    constexpr std::size_t maxGroups = 64;
    const Ownership& ownership = *grid.ownership();
    const std::vector<Cut>& cuts = grid.blocks.rows;
    if (grid.isTransposed || cuts.empty() || cuts.size() >= maxGroups || grid.blocks.cols.size() >= maxGroups ||
        ownership.minOwners() != 1 || ownership.maxOwners() != 1 ||
        ownership.threads().back() < ownership.lanesPerWarp()) {
        return;
    }
    std::vector<RowGroup> groups;
    for (std::size_t i = 0; i <= cuts.size(); ++i) {
        const std::int64_t first = i == 0 ? 0 : cuts[i - 1].at;
        const auto warpAt = [&](std::int64_t col) {
            return ownership.warpOf(ownership.ownersOf({first, col})[0].thread);
        };
        if (std::ranges::any_of(grid.blocks.cols, [&](const Cut& cut) { return warpAt(cut.at) != warpAt(0); })) {
            return;
        }
        groups.push_back({first, i < cuts.size() ? cuts[i].at : grid.extent.rows, 'W' + std::to_string(warpAt(0))});
    }
    grid.rowGroups = std::move(groups);
}

std::span<const Grid> listedGrids(const Figure& figure) {
    return {figure.grids.begin(), std::ranges::find_if(figure.grids, &Grid::isCompanion)};
}

int log2ChunkOf(const Swizzle& swizzle) {
    return std::countr_zero(static_cast<std::uint64_t>(swizzle.changedMask()));
}

std::string threadsText(std::span<const Owner> owners, std::int32_t lanes) {
    const std::int32_t first = owners.front().thread / lanes;
    const std::int32_t last = owners.back().thread / lanes;
    std::int32_t second = last;
    std::int32_t count = 1;
    for (std::size_t i = 1; i < owners.size(); ++i) {
        if (const std::int32_t number = owners[i].thread / lanes; number != owners[i - 1].thread / lanes) {
            second = ++count == 2 ? number : second;
        }
    }
    std::string text = std::to_string(first);
    if (count > 2 && count == last - first + 1) {
        return text.append("–").append(std::to_string(last));
    }
    return count == 1 ? text : text.append(",").append(std::to_string(second)).append(count > 2 ? "…" : "");
}

bool FigureStyle::allows(ColourBy colouring) const {
    return !colourings || std::ranges::count(*colourings, colouring) > 0;
}

Placement placementOf(const Figure& figure) {
    Placement placement = figure.placement;
    if (placement.positions.empty()) {
        Extent all;
        for (const Grid& grid : figure.grids) {
            all = {std::max(all.rows, drawnExtent(grid).rows), all.cols + drawnExtent(grid).cols};
        }
        const std::int64_t below =
            figure.grids.size() > 1 && all.cols > std::max<std::int64_t>(32, 3 * all.rows) ? 1 : 0;
        placement.positions = inRows(std::array{std::ssize(figure.grids) - below, below});
    }
    return placement;
}

} // namespace warplens
