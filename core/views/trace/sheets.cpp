#include "core/views/trace/sheets.hpp"

#include "core/base/display.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

constexpr std::int64_t maxRowLength = 32;
constexpr std::int64_t maxCellsUncut = 1024;
constexpr std::int64_t maxCellsDrawn = std::int64_t{1} << 22;
constexpr std::size_t maxSheets = 24;

/// A vector is most often cut into a piece for each row of the block.
std::int64_t pitchOf(const Array& array, const Dim3& block) {
    if (array.type.shape.size() > 1) {
        return array.type.shape.back();
    }
    const std::int64_t width = block.sides[0];
    const bool followsBlock = width >= 4 && width <= maxRowLength && array.elements() % width == 0 &&
                              array.elements() <= maxRowLength * width &&
                              (array.space == Space::Shared || array.elements() > maxRowLength);
    return followsBlock ? width : std::min(array.elements(), maxRowLength);
}

Extent wholeOf(const Sheet& sheet) {
    return {(sheet.elements + sheet.pitch - 1) / sheet.pitch, sheet.pitch};
}

void cutDown(Sheet& sheet, std::span<const Touch> touches) {
    Cell first{touches.empty() ? 0 : touches.front().index / sheet.pitch, touches.empty() ? 0 : sheet.pitch};
    Cell last{touches.empty() ? 0 : touches.back().index / sheet.pitch,
              touches.empty() ? std::min(sheet.pitch, maxRowLength) - 1 : 0};
    for (const Touch& touch : touches) {
        first.col = std::min(first.col, touch.index % sheet.pitch);
        last.col = std::max(last.col, touch.index % sheet.pitch);
    }
    sheet.origin = first;
    sheet.extent = {last.row - first.row + 1, last.col - first.col + 1};
}

void markAbsent(Grid& grid, std::int64_t firstAbsentCol) {
    for (std::int64_t col = std::max<std::int64_t>(0, firstAbsentCol); col < grid.extent.cols; ++col) {
        grid.marks.resize(grid.extent.rows * grid.extent.cols);
        grid.marks[grid.extent.indexOf({grid.extent.rows - 1, col})] = Mark::Absent;
    }
}

/// In heights of a cell, with the room for its title and rulers.
Extent roomFor(const Grid& grid, double aspect) {
    const auto title = static_cast<std::int64_t>(grid.name.size() + grid.caption.size() + 14) / 4;
    return {grid.extent.rows + 2,
            std::max(title, static_cast<std::int64_t>(static_cast<double>(grid.extent.cols) * aspect)) + 2};
}

/// Places the grids in rows no wider than `maxWidth`, and gives the size of the whole.
Extent breakAt(Figure& figure, double cellAspect, std::int64_t maxWidth) {
    Extent whole;
    Extent row;
    figure.placement = {.cellAspect = cellAspect};
    for (Cell position; const Grid& grid : figure.grids) {
        const Extent room = roomFor(grid, cellAspect);
        if (position.col > 0 && row.cols + room.cols > maxWidth) {
            whole.rows += std::exchange(row, {}).rows;
            position = {position.row + 1, 0};
        }
        figure.placement.positions.push_back({position.row, position.col++});
        row = {std::max(row.rows, room.rows), row.cols + room.cols};
        whole.cols = std::max(whole.cols, row.cols);
    }
    return {whole.rows + row.rows, whole.cols};
}

} // namespace

std::optional<Cell> Sheet::cellOf(std::int64_t index) const {
    const Cell cell{index / pitch - origin.row, index % pitch - origin.col};
    return index >= 0 && index < elements && extent.contains(cell) ? std::optional(cell) : std::nullopt;
}

std::optional<Element> Sheet::elementAt(Cell cell) const {
    const std::int64_t index = (origin.row + cell.row) * pitch + origin.col + cell.col;
    return index < elements ? std::optional(Element{array, index}) : std::nullopt;
}

std::vector<Sheet> sheetsOf(const Timeline& timeline, bool showsWhole) {
    const Trace& trace = timeline.trace();
    std::vector<Sheet> sheets;
    for (std::size_t index = 0; index < trace.arrays.size() && sheets.size() < maxSheets; ++index) {
        const Array& array = trace.arrays[index];
        if (array.isInternal || array.elements() == 0) {
            continue;
        }
        Sheet sheet{index, array.elements(), pitchOf(array, trace.block)};
        sheet.extent = wholeOf(sheet);
        if (array.elements() > (showsWhole ? maxCellsDrawn : maxCellsUncut)) {
            cutDown(sheet, timeline.touchesOf(index));
        }
        sheet.extent.cols = std::min(sheet.extent.cols, maxCellsDrawn);
        sheet.extent.rows = std::min(sheet.extent.rows, maxCellsDrawn / sheet.extent.cols);
        sheets.push_back(sheet);
    }
    std::ranges::sort(sheets, {}, [&](const Sheet& sheet) {
        return std::pair(trace.arrays[sheet.array].space == Space::Shared, sheet.array);
    });
    return sheets;
}

std::string omissionsOf(std::span<const Sheet> sheets, const Trace& trace) {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < trace.arrays.size(); ++index) {
        const Array& array = trace.arrays[index];
        if (!array.isInternal && array.elements() > 0 && std::ranges::count(sheets, index, &Sheet::array) == 0) {
            names.push_back(array.name);
        }
    }
    return names.empty() ? ""
                         : fmt::format("Only {} of {} arrays are drawn, and not {}.", sheets.size(),
                                       sheets.size() + names.size(), join(abridged(names, 8), ", "));
}

bool hasLargeArrays(const Trace& trace) {
    return std::ranges::any_of(
        trace.arrays, [](const Array& array) { return !array.isInternal && array.elements() > maxCellsUncut; });
}

Grid gridOf(const Sheet& sheet, const Trace& trace) {
    const Array& array = trace.arrays[sheet.array];
    const Extent whole = wholeOf(sheet);
    const bool isWrapped = array.type.shape.size() < 2 && whole.rows > 1;
    const bool isPlain = whole == sheet.extent && array.type.shape.size() <= 2;
    Grid grid{.name = array.name,
              .extent = sheet.extent,
              .rowAxis = isWrapped ? fmt::format("×{}", sheet.pitch) : "",
              .colAxis = "",
              .caption = fmt::format("{}{} {}", whole != sheet.extent ? "part of " : "", trace.wording.of(array.space),
                                     isPlain ? array.type.spelling : array.typeText()),
              .origin = sheet.origin,
              .isFootprint = true};
    if (sheet.origin.row + sheet.extent.rows == whole.rows) {
        markAbsent(grid, sheet.elements - (whole.rows - 1) * sheet.pitch - sheet.origin.col);
    }
    const std::vector<std::int64_t>& shape = array.type.shape;
    for (std::int64_t row = 1; shape.size() > 2 && row < sheet.extent.rows; ++row) {
        if ((sheet.origin.row + row) % shape[shape.size() - 2] == 0) {
            grid.blocks.rows.push_back({row, Border::Warp});
        }
    }
    return grid;
}

ThreadGrid::ThreadGrid(const Dim3& size) : sides(size) {
    extent.cols = size.rank() > 1 ? size.sides[0] : std::min(size.sides[0], maxRowLength);
    extent.rows = (size.count() + extent.cols - 1) / extent.cols;
}

std::optional<std::int64_t> ThreadGrid::numberAt(Cell cell) const {
    const std::int64_t number = cell.row * extent.cols + cell.col;
    return number < sides.count() ? std::optional(number) : std::nullopt;
}

Grid ThreadGrid::grid(std::string name, const Wording& wording) const {
    const bool isCuda = wording.syclRank == 0;
    Grid grid{.name = std::move(name),
              .extent = extent,
              .rowAxis = sides.rank() == 2 && isCuda ? "y" : "",
              .colAxis = sides.rank() > 1 && isCuda ? "x" : "",
              .isFootprint = true};
    grid.labelling = Labelling{[threadGrid = *this, wording](Cell cell) {
                                   const std::optional<std::int64_t> number = threadGrid.numberAt(cell);
                                   return number ? wording.coordinatesOf(threadGrid.sides, *number) : "";
                               },
                               wording.coordinatesOf(sides, sides.count() - 1)};
    markAbsent(grid, sides.count() - (extent.rows - 1) * extent.cols);
    for (std::int64_t plane = 1; plane < sides.sides[2]; ++plane) {
        grid.blocks.rows.push_back({plane * sides.sides[1], Border::Warp});
    }
    return grid;
}

Grid threadsGrid(const Trace& trace) {
    const ThreadGrid threadGrid(trace.block);
    Grid grid = threadGrid.grid(capitalised(trace.wording.thread()) + 's', trace.wording);
    std::vector<std::vector<std::int64_t>> indices(trace.block.count());
    for (std::int64_t thread = 0; thread < trace.block.count(); ++thread) {
        indices[thread] = {threadGrid.extent.indexOf(threadGrid.cellOf(thread))};
    }
    grid.content = Ownership(grid.extent, std::move(indices));
    return grid;
}

void packInRows(Figure& figure, double cellAspect) {
    std::int64_t best = 0;
    std::int64_t bestSide = std::numeric_limits<std::int64_t>::max();
    for (std::size_t first = 0; first < figure.grids.size(); ++first) {
        std::int64_t widest = 0;
        for (const Grid& grid : std::span(figure.grids).subspan(first)) {
            widest += roomFor(grid, cellAspect).cols;
            const Extent whole = breakAt(figure, cellAspect, widest);
            if (const std::int64_t side = std::max(2 * whole.rows, whole.cols); side < bestSide) {
                best = widest;
                bestSide = side;
            }
        }
    }
    breakAt(figure, cellAspect, best);
}

} // namespace warplens::trace
