#include "core/views/trace/sheets.hpp"

#include "core/base/display.hpp"
#include "core/base/text.hpp"
#include "core/kernel/replay/watch.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

constexpr std::int64_t maxRowLength = 32;
constexpr std::int64_t maxCellsUncut = 1024;
constexpr std::int64_t maxCellsDrawn = std::int64_t{1} << 22;
constexpr std::size_t maxSheets = 24;

/// A vector is most often cut into a piece for each row of the block.
std::int64_t pitchOf(const Array& array, const Dim3& block) {
    const std::int64_t width = block.sides[0];
    const bool followsBlock = width >= 4 && width <= maxRowLength && array.elements() % width == 0 &&
                              array.elements() <= maxRowLength * width &&
                              (array.space == Space::Shared || array.elements() > maxRowLength);
    return followsBlock ? width : std::min(array.elements(), maxRowLength);
}

Extent wholeOf(const Sheet& sheet) {
    return {(sheet.elements + sheet.pitch - 1) / sheet.pitch, sheet.pitch};
}

/// The length of a flat array's rows, going by the index with which the block first touches it. It is 0 if that does
/// not tell.
std::int64_t rowLengthOf(const Timeline& timeline, std::size_t array) {
    constexpr std::int64_t minElements = 128;
    constexpr std::int64_t minLength = 8;
    const std::span<const Touch> touches = timeline.touchesOf(array);
    if (touches.empty() || timeline.trace().arrays[array].elements() < minElements) {
        return 0;
    }
    const Touch& first = touches.front();
    for (const WatchedAccess& access : watchOf(timeline, first.step, first.thread).accesses) {
        if (access.first.array == array && access.rowLength >= minLength) {
            return access.rowLength;
        }
    }
    return 0;
}

/// Cuts a sheet down to the elements of a step. It keeps a few rows and columns around them, so that the picture does
/// not move with every step of a loop.
void cutDownToStep(Sheet& sheet, std::span<const std::int64_t> indices) {
    constexpr std::int64_t unit = 8;
    Sheet part = sheet;
    cutDown(part, indices);
    const auto widen = [](std::int64_t& start, std::int64_t& length, std::int64_t lowest, std::int64_t room) {
        const std::int64_t end = std::min((start + length + unit - 1) / unit * unit, lowest + room);
        start = std::max(start / unit * unit, lowest);
        length = end - start;
    };
    widen(part.origin.row, part.extent.rows, sheet.origin.row, sheet.extent.rows);
    widen(part.origin.col, part.extent.cols, sheet.origin.col, sheet.extent.cols);
    sheet = part;
}

/// A step that touches only a few long rows of a flat array is wrapped further, which gives its cells room for labels.
void wrapLongRows(Sheet& sheet, std::span<const std::int64_t> indices) {
    const std::int64_t firstRow = indices.front() / sheet.pitch;
    const std::int64_t cells = (indices.back() / sheet.pitch + 1 - firstRow) * sheet.pitch;
    const std::int64_t pitch = cells > maxCellsUncut / 4 ? maxRowLength : maxRowLength / 2;
    if (sheet.extent.cols > maxRowLength && sheet.pitch % pitch == 0 && cells <= maxCellsUncut) {
        sheet = {sheet.array, sheet.elements, pitch, {firstRow * sheet.pitch / pitch, 0}, {cells / pitch, pitch}};
    }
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

std::string Sheet::shapeText() const {
    std::int64_t inner = 1;
    std::string text;
    for (const std::int64_t length : innerShape.empty() ? std::vector{pitch} : innerShape) {
        inner *= length;
        text += fmt::format("x{}", length);
    }
    return std::to_string((elements + inner - 1) / inner) + text;
}

std::vector<std::int64_t> parseInnerShape(std::string_view text, const Array& array) {
    const std::int64_t elements = array.elements();
    std::vector<std::int64_t> shape;
    std::int64_t product = 1;
    for (const std::string_view word : split(text, "xX×,[] ")) {
        const std::int64_t length = shape.emplace_back(parseNumber(word).value_or(0));
        product = length > 0 && length <= elements && product <= elements ? product * length : 0;
    }
    if (shape.empty() || product == 0 || (shape.size() > 1 && product != elements)) {
        throw InputError(fmt::format("{} has {}, so '{}' is not a shape of it", array.name,
                                     counted(elements, "element"), shortened(text, 40)),
                         "give all its lengths, as in 4x8, or only the length of its rows");
    }
    return {shape.begin() + (shape.size() > 1 ? 1 : 0), shape.end()};
}

Sheet wholeSheetOf(const Timeline& timeline, std::size_t array, const TracePlace& place) {
    const Array& whole = timeline.trace().arrays[array];
    const std::vector<std::int64_t>& own = whole.type.shape;
    Sheet sheet{
        .array = array, .elements = whole.elements(), .innerShape = {own.begin() + (own.empty() ? 0 : 1), own.end()}};
    if (const auto chosen = place.shapes.find(whole.name); chosen != place.shapes.end()) {
        try {
            sheet.innerShape = parseInnerShape(chosen->second, whole);
        } catch (const InputError&) { // NOLINT(bugprone-empty-catch): the array has changed since the shape was chosen.
        }
    }
    if (const std::int64_t length = sheet.innerShape.empty() && place.isFitted ? rowLengthOf(timeline, array) : 0;
        length > 0) {
        sheet.innerShape = {length};
    }
    sheet.pitch = sheet.innerShape.empty() ? pitchOf(whole, timeline.trace().block) : sheet.innerShape.back();
    sheet.extent = wholeOf(sheet);
    return sheet;
}

void cutDown(Sheet& sheet, std::span<const std::int64_t> indices) {
    if (indices.empty()) {
        sheet.origin = {};
        sheet.extent = {1, std::min(sheet.pitch, maxRowLength)};
        return;
    }
    const auto [first, last] = std::ranges::minmax(indices);
    const auto [left, right] =
        std::ranges::minmax(indices, {}, [&](std::int64_t index) { return index % sheet.pitch; });
    sheet.origin = {first / sheet.pitch, left % sheet.pitch};
    sheet.extent = {last / sheet.pitch - sheet.origin.row + 1, right % sheet.pitch - sheet.origin.col + 1};
}

std::vector<Sheet> sheetsOf(const Timeline& timeline, const TracePlace& place, std::span<const std::size_t> steps) {
    const Trace& trace = timeline.trace();
    std::vector<Sheet> sheets;
    for (std::size_t index = 0; index < trace.arrays.size() && sheets.size() < maxSheets; ++index) {
        const Array& array = trace.arrays[index];
        if (array.isInternal || array.elements() == 0) {
            continue;
        }
        Sheet sheet = wholeSheetOf(timeline, index, place);
        if (array.elements() > (place.showsWhole ? maxCellsDrawn : maxCellsUncut)) {
            cutDown(sheet, timeline.elementsOf(index));
        }
        if (place.isFitted && !place.showsWhole && sheet.extent.rows * sheet.extent.cols > maxCellsUncut) {
            if (const auto ofStep = elementsIn(timeline.touchesOf(index, steps)); !ofStep.empty()) {
                cutDownToStep(sheet, ofStep);
                if (array.type.shape.size() < 2 && !place.shapes.contains(array.name)) {
                    wrapLongRows(sheet, ofStep);
                }
            }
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
    const std::vector<std::int64_t>& shape = sheet.innerShape;
    const bool isPlain = whole == sheet.extent && array.type.shape.size() <= 2 &&
                         (array.type.shape.size() < 2 || array.type.shape.back() == sheet.pitch);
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
    for (std::int64_t row = 1; shape.size() > 1 && row < sheet.extent.rows; ++row) {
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
