#include "core/figure/drawing/packing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

/// The first grids of all rows line up, and so do the tops of a row's cells.
Size packRows(std::span<const GridBox> boxes, std::span<const Cell> positions, Size cell, std::span<Point> corners) {
    double firstRuler = 0;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        firstRuler = positions[i].col == 0 ? std::max(firstRuler, boxes[i].left) : firstRuler;
    }
    Size reach{0, -chrome::gap};
    Point next;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        const Size area = boxes[i].areaFor(cell);
        next = positions[i].col == 0 ? Point{firstRuler, reach.height + chrome::gap + boxes[i].top}
                                     : Point{next.x + chrome::gap + boxes[i].left, next.y};
        if (!corners.empty()) {
            corners[i] = next;
        }
        next.x += std::max(area.width, boxes[i].titleWidth);
        reach = {std::max(reach.width, next.x), std::max(reach.height, next.y + area.height)};
    }
    return reach;
}

Size packTable(std::span<const GridBox> boxes, std::span<const Cell> positions, Size cell, std::span<Point> corners) {
    struct Track {
        double before = 0;
        double length = 0;
    };
    const bool lastSpansRows = std::ranges::count(positions, positions.back().col, &Cell::col) == 1 &&
                               std::ranges::count(positions, positions.back().row, &Cell::row) > 1;
    std::vector<Track> cols(boxes.size());
    std::vector<Track> rows(boxes.size());
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        const Size area = boxes[i].areaFor(cell);
        Track& col = cols[positions[i].col];
        Track& row = rows[positions[i].row];
        col = {std::max(col.before, boxes[i].left), std::max({col.length, area.width, boxes[i].titleWidth})};
        row = {std::max(row.before, boxes[i].top),
               std::max(row.length, lastSpansRows && i + 1 == boxes.size() ? 0 : area.height)};
    }
    const auto startOf = [](const std::vector<Track>& tracks, std::int64_t which) {
        double at = tracks[which].before;
        for (const Track& track : std::span(tracks).first(which)) {
            at += track.before + track.length + chrome::gap;
        }
        return at;
    };
    Size reach;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        const Size area = boxes[i].areaFor(cell);
        const Point at{startOf(cols, positions[i].col), startOf(rows, positions[i].row)};
        if (!corners.empty()) {
            corners[i] = at;
        }
        reach = {std::max(reach.width, at.x + std::max(area.width, boxes[i].titleWidth)),
                 std::max(reach.height, at.y + area.height)};
    }
    return reach;
}

} // namespace

std::string captionOf(const Grid& grid) {
    if (grid.isBare) {
        return grid.caption;
    }
    const auto [rows, cols] = drawnExtent(grid);
    const bool hasCaption = !grid.caption.empty() && grid.heading.empty();
    return fmt::format("{} × {}{}", rows, cols, hasCaption ? ", " + grid.caption : "");
}

double axesWidth(const Grid& grid) {
    double width = 0;
    for (const std::string* axis : {&grid.rowAxis, &grid.colAxis}) {
        width += axis->empty() || grid.isBare ? 0 : textWidth(*axis, chrome::captionSize, Font::Bold) + 19;
    }
    return width;
}

bool needsAxes(const Grid& grid) {
    return grid.rowAxis != "row" && grid.rowAxis != "i" && !grid.colAxis.empty() && !grid.isMinor && !grid.isOptional &&
           !grid.isBare;
}

double groupNamesWidth(const Grid& grid) {
    const auto longest = std::ranges::max_element(grid.rowGroups.rbegin(), grid.rowGroups.rend(), {},
                                                  [](const RowGroup& group) { return group.name.size(); });
    return grid.rowGroups.empty() ? 0 : textWidth(longest->name, chrome::rulerSize, Font::Bold);
}

double rowRulerWidth(const Grid& grid) {
    const double groups = grid.rowGroups.empty() ? 0 : groupNamesWidth(grid) + 9;
    if (grid.isBare) {
        return std::ceil(groups);
    }
    return std::ceil(groups + textWidth(std::to_string(grid.origin.row + drawnExtent(grid).rows - 1), chrome::rulerSize,
                                        Font::Regular));
}

Size GridBox::cellFor(Size figureCell) const {
    constexpr double thinnest = 32;
    const auto along = [&](double length, double factor, std::int64_t cells, std::int64_t otherCells) {
        return isThin && otherCells / 32 >= cells
                   ? std::max(length * factor, snapped(thinnest / static_cast<double>(cells)))
                   : length * factor;
    };
    return {along(figureCell.width, scale.width, extent.cols, extent.rows),
            along(figureCell.height, scale.height, extent.rows, extent.cols)};
}

Size GridBox::areaFor(Size figureCell) const {
    const Size cell = cellFor(figureCell);
    return {cell.width * static_cast<double>(extent.cols), cell.height * static_cast<double>(extent.rows)};
}

GridBox boxOf(const Figure& figure, std::size_t grid, double maxWidth, bool isBrief) {
    const Grid& drawn = figure.grids[grid];
    const double left = drawn.isBare && drawn.rowGroups.empty() ? 2 : rowRulerWidth(drawn) + chrome::rulerGap;
    const double caption = drawn.isOptional || (isBrief && needsAxes(drawn))
                               ? 0
                               : textWidth(captionOf(drawn), chrome::captionSize, Font::Regular);
    const double title = textWidth(headingOf(drawn), chrome::nameSize, Font::Bold) + 7 + caption +
                         (needsAxes(drawn) ? axesWidth(drawn) : 0);
    return {.grid = grid,
            .extent = drawnExtent(drawn),
            .scale = {drawn.cellScale.across, drawn.cellScale.down},
            .left = left,
            .top = chrome::titleHeight + (drawn.isBare ? 4 : chrome::rulerHeight),
            .titleWidth = std::min(std::ceil(title), std::max(0.0, maxWidth - left - 24))};
}

Size pack(std::span<const GridBox> boxes, const Placement& placement, Size cell, std::span<Point> corners) {
    if (boxes.empty()) {
        return {};
    }
    return (placement.isTable ? packTable : packRows)(boxes, placement.positions, cell, corners);
}

double snapped(double length) {
    constexpr double minSnapped = 7; // Smaller cells have no lines.
    return length >= minSnapped ? std::floor(length + 1e-9) : length;
}

} // namespace warplens
