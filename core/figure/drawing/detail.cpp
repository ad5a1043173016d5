#include "core/figure/drawing/detail.hpp"

#include "core/figure/model/selection.hpp"

#include <algorithm>
#include <array>

namespace warplens {

std::vector<Detail> detailsOf(const Figure& figure) {
    std::vector<Detail> details;
    if (lastThread(figure) >= lanesPerWarp(figure)) {
        details.push_back(Detail::Warps);
        if (std::ranges::any_of(figure.grids, [](const Grid& grid) { return grid.blocks.atoms.values > 0; })) {
            details.push_back(Detail::Atoms);
        }
    }
    if (lastThread(figure) >= 0) {
        details.push_back(Detail::Lanes);
    }
    if (std::ranges::any_of(figure.grids, [](const Grid& grid) { return grid.type && grid.ownership() != nullptr; })) {
        details.push_back(Detail::Registers);
    }
    return details;
}

Detail detailAt(const Figure& figure, double cellHeightPx) {
    constexpr std::array minCellPx{0.0, minLegiblePx, 22.0, 42.0};
    const std::vector<Detail> details = detailsOf(figure);
    Detail reached = details.empty() ? Detail::Lanes : details.front();
    for (const Detail detail : details) {
        reached = cellHeightPx >= minCellPx[static_cast<std::size_t>(detail)] ? detail : reached;
    }
    return reached;
}

double cellHeightFor(Detail detail) {
    constexpr std::array heights{4.0, 10.0, 36.0, 60.0};
    return heights[static_cast<std::size_t>(detail)];
}

} // namespace warplens
