#include "core/figure/model/navigation.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

Selection stepped(const Figure& figure, const Placement& placement, const Selection& from, Cell by) {
    const auto isDrawn = [](Cell position) { return position != Placement::nowhere; };
    const auto first = std::ranges::find_if(placement.positions, isDrawn);
    if (first == placement.positions.end()) {
        return {};
    }
    if (!from.cell || !isDrawn(placement.positions[from.cell->grid])) {
        const std::optional<CellRef> place = placeOf(figure, from);
        return selectCell(figure, place && isDrawn(placement.positions[place->grid])
                                      ? *place
                                      : CellRef{static_cast<std::size_t>(first - placement.positions.begin()), {}});
    }
    std::size_t grid = from.cell->grid;
    const Cell start = flipped(figure.grids[grid], from.cell->cell);
    Cell target{start.row + by.row, start.col + by.col};
    if (std::abs(by.row) + std::abs(by.col) == 1 && !drawnExtent(figure.grids[grid]).contains(target)) {
        if (const std::optional<std::size_t> next = placement.neighbourOf(grid, by)) {
            grid = *next;
            const Extent extent = drawnExtent(figure.grids[grid]);
            const auto entry = [](std::int64_t step, std::int64_t count) { return step > 0 ? 0 : count - 1; };
            target =
                by.row != 0 ? Cell{entry(by.row, extent.rows), start.col} : Cell{start.row, entry(by.col, extent.cols)};
        }
    }
    const auto [rows, cols] = drawnExtent(figure.grids[grid]);
    target = {std::clamp<std::int64_t>(target.row, 0, rows - 1), std::clamp<std::int64_t>(target.col, 0, cols - 1)};
    return selectCell(figure, {grid, flipped(figure.grids[grid], target)});
}

Selection parseTarget(const Figure& figure, std::string_view text) {
    if (figure.grids.empty()) {
        throw InputError("this value has no cells");
    }
    if (text.find(',') != std::string_view::npos) {
        return selectCell(figure, parseCell(figure, text));
    }
    const std::string lower = lowercase(trimmed(text));
    const std::size_t digits = std::min(lower.find_first_of("-0123456789"), lower.size());
    const std::optional<std::int64_t> thread = parseNumber(std::string_view(lower).substr(digits));
    if (!thread || !std::string_view("thread ").starts_with(lower.substr(0, digits))) {
        throw InputError(fmt::format("'{}' is neither a cell nor a thread", shortened(text, 40)),
                         fmt::format("write {}:0,1 or T5", listedGrids(figure).back().name));
    }
    requireThread(figure, *thread);
    return {std::nullopt, static_cast<std::int32_t>(*thread)};
}

std::optional<CellRef> placeOf(const Figure& figure, const Selection& selection) {
    if (selection.cell || !selection.thread) {
        return selection.cell;
    }
    const std::vector<CellRef> cells = cellsOf(figure, *selection.thread);
    return cells.empty() ? std::nullopt : std::optional(cells.front());
}

} // namespace warplens
