#include "core/figure/model/figure.hpp"

#include <algorithm>
#include <array>

namespace warplens {

bool haveSameGrids(const Figure& left, const Figure& right) {
    return std::ranges::equal(left.grids, right.grids, {}, drawnExtent, drawnExtent);
}

void assignOwners(Grid& grid, const Layout& tv, const Layout& threadIds, AtomMap outlined) {
    grid.content = Ownership(grid.extent, tv, threadIds);
    grid.blocks = findBlocks(*grid.ownership(), std::move(outlined));
    grid.formulas = ownerFormulas(grid.extent, tv, threadIds, grid.isTransposed);
    for (Formula& step : grid.formulas.steps) {
        const std::string& axis = (step.name == "row") != grid.isTransposed ? grid.rowAxis : grid.colAxis;
        step.meaning = step.isResult && axis != step.name ? axis : "";
    }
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
