#include "core/drawing/arrangement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr double margin = 18;
constexpr double gap = 16;
constexpr double above = chrome::titleHeight + chrome::rulerHeight;
constexpr double narrowestHeader = 360;
constexpr int smallestSnapped = 4;

/// A small figure of owners or coordinates has wide cells, which hold "T31 V7" on one line. Any other has square ones.
double cellAspect(const Figure& figure) {
    constexpr std::int64_t mostWideColumns = 40;
    std::int64_t columns = 0;
    for (const Grid& grid : figure.grids) {
        if (grid.offsets() != nullptr && !grid.offsets()->holdsCoordinates()) {
            return 1;
        }
        const bool isAboveAnother = figure.form == Figure::Form::Product && grid.isTransposed;
        columns += isAboveAnother ? 0 : drawnExtent(grid).cols;
    }
    return columns <= mostWideColumns ? 1.7 : 1;
}

/// Whole units keep the lines between cells even.
double snapped(double length) {
    return length >= smallestSnapped ? std::floor(length) : length;
}

/// A grid with its rulers and title.
struct Block {
    Size cells;
    double ruler = 0;
    double width = 0; ///< Of the cells or the title, whichever is wider.
};

Block blockOf(const Grid& grid, Size cell) {
    const auto [rows, cols] = drawnExtent(grid);
    const Size cells{static_cast<double>(cols) * cell.width, static_cast<double>(rows) * cell.height};
    const double digits = textWidth(std::to_string(rows - 1), chrome::rulerSize, Font::Regular);
    const double axis = textWidth(grid.isTransposed ? grid.colAxis : grid.rowAxis, chrome::captionSize, Font::Bold);
    const double title = textWidth(grid.name, chrome::nameSize, Font::Bold) +
                         textWidth(captionOf(grid), chrome::captionSize, Font::Regular) +
                         textWidth(grid.isTransposed ? grid.rowAxis : grid.colAxis, chrome::captionSize, Font::Bold) +
                         38;
    return {cells, std::ceil(digits + axis) + 14, std::ceil(std::max(cells.width, title))};
}

Rect placed(const Block& block, double x, double y) {
    return {x, y, block.cells.width, block.cells.height};
}

/// Fills in grids and size, and gives the free room at the top left.
Size placeProduct(Arrangement& arrangement, std::span<const Block> blocks) {
    const Block& a = blocks[0];
    const Block& b = blocks[1];
    const Block& c = blocks[2];
    const double secondX = margin + a.ruler + a.width + gap + std::max(b.ruler, c.ruler);
    const double secondY = margin + above + std::ceil(b.cells.height) + gap + above;
    arrangement.grids = {placed(a, margin + a.ruler, secondY), placed(b, secondX, margin + above),
                         placed(c, secondX, secondY)};
    arrangement.size = {secondX + std::max(b.width, c.width) + margin, secondY + std::ceil(c.cells.height) + margin};
    return {a.ruler + a.width, above + b.cells.height};
}

/// Side by side, except that the last of some wide grids goes below the others.
Size placeRow(Arrangement& arrangement, std::span<const Block> blocks, bool isLastBelow) {
    Point next{margin, margin + above};
    double bottom = margin;
    double right = margin;
    for (const Block& block : blocks) {
        if (isLastBelow && &block == &blocks.back()) {
            next = {margin + std::max(0.0, blocks.front().ruler - block.ruler), bottom + gap + above};
        }
        arrangement.grids.push_back(placed(block, next.x + block.ruler, next.y));
        right = std::max(right, next.x + block.ruler + block.width);
        bottom = std::max(bottom, next.y + std::ceil(block.cells.height));
        next.x += block.ruler + block.width + gap;
    }
    arrangement.size = {right + margin, bottom + margin};
    return {};
}

bool isTooWideForOneRow(const Figure& figure) {
    Extent all;
    for (const Grid& grid : figure.grids) {
        all = {std::max(all.rows, drawnExtent(grid).rows), all.cols + drawnExtent(grid).cols};
    }
    return figure.grids.size() > 1 && all.cols > std::max<std::int64_t>(32, 3 * all.rows);
}

double distance(const Rect& rect, Point point) {
    return std::hypot(point.x - std::clamp(point.x, rect.x, rect.right()),
                      point.y - std::clamp(point.y, rect.y, rect.bottom()));
}

} // namespace

Arrangement arrange(const Figure& figure, const View& view, double cellHeight) {
    Arrangement arrangement;
    arrangement.cell = {snapped(snapped(cellHeight) * cellAspect(figure)), snapped(cellHeight)};
    arrangement.colourBy = resolve(view.colourBy, figure, cellHeight);
    std::vector<Block> blocks;
    blocks.reserve(figure.grids.size());
    for (const Grid& grid : figure.grids) {
        blocks.push_back(blockOf(grid, arrangement.cell));
    }
    const Size corner = figure.form == Figure::Form::Product
                            ? placeProduct(arrangement, blocks)
                            : placeRow(arrangement, blocks, isTooWideForOneRow(figure));

    Header& header = arrangement.header;
    arrangement.headerOrigin = {margin, margin};
    header = layOutHeader(figure, view, arrangement.colourBy, corner.width);
    if (header.size.width > corner.width || header.size.height > corner.height) {
        header = layOutHeader(figure, view, arrangement.colourBy,
                              std::max(narrowestHeader, arrangement.size.width - 2 * margin));
        const double shift = header.size.height + gap;
        for (Rect& grid : arrangement.grids) {
            grid.y += shift;
        }
        arrangement.size = {std::max(arrangement.size.width, std::ceil(header.size.width) + 2 * margin),
                            arrangement.size.height + shift};
    }
    return arrangement;
}

Arrangement arrangeToFit(const Figure& figure, const View& view, Size room, double largestCell) {
    // Titles do not shrink, so the room is widened to what they need, and the cells get at least a little.
    const Size least = arrange(figure, view, 1e-12).size;
    room = {std::max(room.width, least.width), std::max(room.height, least.height + 32)};
    const auto fits = [&](double cellHeight) {
        const Size size = arrange(figure, view, cellHeight).size;
        return size.width <= room.width && size.height <= room.height;
    };
    // A larger cell can fit where a smaller one does not, by making room for the header in the corner. So try each.
    for (auto whole = static_cast<int>(largestCell); whole >= smallestSnapped; --whole) {
        if (fits(whole)) {
            return arrange(figure, view, whole);
        }
    }
    double fitting = 1e-12;
    double tooLarge = smallestSnapped;
    while (tooLarge > fitting * 1.002) {
        const double middle = std::sqrt(fitting * tooLarge);
        (fits(middle) ? fitting : tooLarge) = middle;
    }
    return arrange(figure, view, fitting);
}

Extent drawnExtent(const Grid& grid) {
    return grid.isTransposed ? Extent{grid.extent.cols, grid.extent.rows} : grid.extent;
}

Cell flipped(const Grid& grid, Cell cell) {
    return grid.isTransposed ? Cell{cell.col, cell.row} : cell;
}

std::string captionOf(const Grid& grid) {
    const auto [rows, cols] = drawnExtent(grid);
    return fmt::format("{} × {}{}", rows, cols, grid.caption.empty() ? "" : ", " + grid.caption);
}

Rect rectOf(const Figure& figure, const Arrangement& arrangement, const Region& region) {
    const Cell first = flipped(figure.grids[region.grid], region.first);
    const Cell last = flipped(figure.grids[region.grid], region.last);
    const Rect& area = arrangement.grids[region.grid];
    const auto [width, height] = arrangement.cell;
    return {area.x + static_cast<double>(first.col) * width, area.y + static_cast<double>(first.row) * height,
            static_cast<double>(last.col - first.col + 1) * width,
            static_cast<double>(last.row - first.row + 1) * height};
}

Rect rectOf(const Figure& figure, const Arrangement& arrangement, const CellRef& ref) {
    return rectOf(figure, arrangement, Region{ref.grid, ref.cell, ref.cell});
}

Selection selectionAt(const Figure& figure, const Arrangement& arrangement, Point point) {
    for (std::size_t i = 0; i < figure.grids.size(); ++i) {
        const Rect& area = arrangement.grids[i];
        if (area.contains(point)) {
            const auto [rows, cols] = drawnExtent(figure.grids[i]);
            const Cell drawn{
                std::min(rows - 1, static_cast<std::int64_t>((point.y - area.y) / arrangement.cell.height)),
                std::min(cols - 1, static_cast<std::int64_t>((point.x - area.x) / arrangement.cell.width))};
            return selectCell(figure, {i, flipped(figure.grids[i], drawn)});
        }
    }
    for (const Header::Chip& chip : arrangement.header.chips) {
        if (chip.rect.grown(0.5).contains(
                {point.x - arrangement.headerOrigin.x, point.y - arrangement.headerOrigin.y})) {
            return {std::nullopt, chip.entry.thread};
        }
    }
    return {};
}

Point correspondingPoint(const Arrangement& from, const Arrangement& to, Point point) {
    if (from.grids.empty()) {
        return point;
    }
    const auto nearest =
        std::ranges::min_element(from.grids, {}, [&](const Rect& grid) { return distance(grid, point); });
    const Rect& target = to.grids[nearest - from.grids.begin()];
    return {target.x + (point.x - nearest->x) * to.cell.width / from.cell.width,
            target.y + (point.y - nearest->y) * to.cell.height / from.cell.height};
}

} // namespace warplens
