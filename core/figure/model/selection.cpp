#include "core/figure/model/selection.hpp"

#include "core/base/ranges.hpp"
#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Those of the grid that has the most.
std::span<const std::int32_t> threadsOf(const Figure& figure) {
    std::span<const std::int32_t> most;
    for (const Grid& grid : figure.grids) {
        if (grid.ownership() != nullptr && grid.ownership()->threads().size() > most.size()) {
            most = grid.ownership()->threads();
        }
    }
    return most;
}

std::string threadsHint(const Figure& figure) {
    return threadsOf(figure).empty() ? "this figure has no threads; a tile reads a layout as thread/value"
                                     : "the threads are " + shortened(rangesText(threadsOf(figure)), 80);
}

const Links* linksIn(const Figure& figure) {
    return figure.guide ? figure.guide.get() : figure.links.get();
}

} // namespace

std::size_t gridNamed(const Figure& figure, std::string_view name) {
    if (name.empty() && (figure.mainGrid || figure.grids.size() == 1)) {
        return figure.mainGrid.value_or(0);
    }
    std::vector<std::string> names;
    for (const Grid& grid : figure.grids) {
        if (lowercase(grid.name) == lowercase(name)) {
            return names.size();
        }
        names.push_back(grid.name);
    }
    if (name.empty()) {
        throw InputError("the cell names no grid",
                         fmt::format("this figure has {}, as in {}:0,0", join(names, ", "), names.front()));
    }
    throw InputError(fmt::format("there is no grid '{}'", shortened(name, 40)), "this figure has " + join(names, ", "));
}

Selection selectCell(const Figure& figure, const CellRef& ref, std::optional<std::int32_t> preferred) {
    if (figure.grids[ref.grid].holdsIndices) {
        return {ref, static_cast<std::int32_t>(ref.cell.row)};
    }
    const Ownership* const ownership = figure.grids[ref.grid].ownership();
    if (ownership == nullptr || ownership->ownersOf(ref.cell).empty()) {
        return {ref, std::nullopt};
    }
    const std::span<const Owner> owners = ownership->ownersOf(ref.cell);
    return {ref, preferred && std::ranges::binary_search(owners, *preferred, {}, &Owner::thread)
                     ? *preferred
                     : owners.front().thread};
}

CellRef parseCell(const Figure& figure, std::string_view text) {
    if (const std::optional<CellRef> named = figure.guide ? figure.guide->cellNamed(text) : std::nullopt) {
        return *named;
    }
    const std::size_t colon = text.find(':');
    const std::vector<std::string_view> numbers = split(text.substr(colon + 1), ",()");
    const auto row = numbers.size() == 2 ? parseNumber(numbers[0]) : std::nullopt;
    const auto col = numbers.size() == 2 ? parseNumber(numbers[1]) : std::nullopt;
    if (!row || !col) {
        throw InputError(fmt::format("'{}' is not a cell", shortened(text, 40)), "write it like A:8,9");
    }
    const std::size_t index = gridNamed(figure, colon == std::string_view::npos ? "" : trimmed(text.substr(0, colon)));
    const Grid& grid = figure.grids[index];
    const auto [top, left] = grid.origin;
    if (*row < top || *col < left || !grid.extent.contains({*row - top, *col - left})) {
        throw InputError(fmt::format("{} has no cell ({},{})", grid.name, *row, *col),
                         fmt::format("{} runs from {} to {} and {} from {} to {}", grid.rowAxis, top,
                                     top + grid.extent.rows - 1, grid.colAxis, left, left + grid.extent.cols - 1));
    }
    return {index, {*row - top, *col - left}};
}

bool hasThread(const Figure& figure, std::int64_t thread) {
    return std::ranges::binary_search(threadsOf(figure), thread);
}

void requireThread(const Figure& figure, std::int64_t thread) {
    if (!hasThread(figure, thread)) {
        throw InputError(fmt::format("there is no thread {}", thread), threadsHint(figure));
    }
}

std::int32_t lastThread(const Figure& figure) {
    return threadsOf(figure).empty() ? -1 : threadsOf(figure).back();
}

std::int32_t lanesPerWarp(const Figure& figure) {
    const auto owned = std::ranges::find_if(figure.grids, [](const Grid& grid) { return grid.ownership() != nullptr; });
    return owned != figure.grids.end() ? owned->lanesPerWarp() : nvidia.lanesPerWarp;
}

bool hasThreadIn(const Figure& figure, const Focus& focus) {
    const std::int32_t lanes = lanesPerWarp(figure);
    return std::ranges::any_of(threadsOf(figure), [&](std::int32_t thread) { return focus.contains(thread, lanes); });
}

void requireFocus(const Figure& figure, const Focus& focus) {
    focus.requireLanesBelow(lanesPerWarp(figure));
    if (!focus.empty() && !hasThreadIn(figure, focus)) {
        throw InputError(fmt::format("the focus, {}, matches no thread", focus.description()), threadsHint(figure));
    }
}

Selection carriedOver(const Selection& selection, const Figure& figure) {
    const std::optional<CellRef>& ref = selection.cell;
    if (ref && ref->grid < figure.grids.size() && figure.grids[ref->grid].extent.contains(ref->cell)) {
        return selectCell(figure, *ref, selection.thread);
    }
    return selection.thread && hasThread(figure, *selection.thread) ? Selection{{}, selection.thread} : Selection{};
}

std::vector<CellRef> cellsOf(const Figure& figure, std::int32_t thread) {
    std::vector<CellRef> cells;
    for (std::size_t grid = 0; grid < figure.grids.size(); ++grid) {
        const Ownership* const ownership = figure.grids[grid].ownership();
        if (ownership == nullptr) {
            continue;
        }
        for (const std::int64_t index : ownership->indicesOf(thread)) {
            if (const std::optional<Cell> cell = ownership->cellAt(index)) {
                cells.push_back({grid, *cell});
            }
        }
    }
    return cells;
}

std::vector<CellRef> cellsLinkedTo(const Figure& figure, const CellRef& ref) {
    return linksIn(figure) != nullptr ? linksIn(figure)->linksOf(figure, ref) : std::vector<CellRef>();
}

std::vector<Region> inputsOf(const Figure& figure, const CellRef& ref) {
    return linksIn(figure) != nullptr ? linksIn(figure)->inputsOf(figure, ref) : std::vector<Region>();
}

bool followsElement(const Figure& figure, const Selection& selection) {
    return selection.cell && figure.grids[selection.cell->grid].followsElement;
}

bool isMiscounted(const Grid& grid, Cell cell) {
    return grid.expectedOwners > 0 && std::ssize(grid.ownership()->ownersOf(cell)) != grid.expectedOwners;
}

bool hasMiscountedCells(const Grid& grid) {
    return grid.expectedOwners > 0 && (grid.ownership()->minOwners() != grid.expectedOwners ||
                                       grid.ownership()->maxOwners() != grid.expectedOwners);
}

} // namespace warplens
