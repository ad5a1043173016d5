#include "core/figure/model/figure.hpp"

#include <algorithm>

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

} // namespace warplens
