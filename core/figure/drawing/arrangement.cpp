#include "core/figure/drawing/arrangement.hpp"

#include "core/figure/drawing/legend.hpp"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr double belowHeader = 4;

/// Fills in the rectangles and cells of a group's grids, from `origin`.
void placeGroup(Arrangement& arrangement, const GridGroup& group, Point origin, bool isPrint) {
    std::vector<Point> corners(group.boxes.size());
    pack(group.boxes, group.placement, arrangement.cell, corners);
    const auto whole = [&](double length) { return isPrint ? length : snapped(length); };
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const GridBox& box = group.boxes[i];
        const Size exact = box.cellFor(arrangement.cell);
        const Size cell{whole(exact.width), whole(exact.height)};
        arrangement.looks[box.grid] = {true, cell, box.titleWidth};
        arrangement.grids[box.grid] = {std::floor(origin.x + corners[i].x), std::floor(origin.y + corners[i].y),
                                       cell.width * static_cast<double>(box.extent.cols),
                                       cell.height * static_cast<double>(box.extent.rows)};
    }
}

/// From the origin. Returns the size of them all.
Size placeGrids(Arrangement& arrangement, const Fit& fit) {
    const Room& room = fit.room;
    const Size major = pack(fit.major.boxes, fit.major.placement, arrangement.cell);
    if (fit.minor.boxes.empty()) {
        placeGroup(arrangement, fit.major, {}, room.isPrint);
        return major;
    }
    const Size minor = pack(fit.minor.boxes, fit.minor.placement, arrangement.cell);
    constexpr double gap = 2 * chrome::gap;
    placeGroup(arrangement, fit.major, {}, room.isPrint);
    if (fit.isShelfBelow) {
        placeGroup(arrangement, fit.minor, {0, major.height + gap}, room.isPrint);
        return {std::max(major.width, minor.width), major.height + gap + minor.height};
    }
    const double width =
        std::max(major.width + gap + minor.width, fit.isShelfPinned ? room.size.width - 2 * room.margin - 1 : 0);
    placeGroup(arrangement, fit.minor, {width - minor.width, 0}, room.isPrint);
    return {width, std::max(major.height, minor.height)};
}

/// If one grid has room only for its warps' numbers, all do without the letter.
void labelBlocks(Arrangement& arrangement, const Figure& figure) {
    const auto styleOf = [&](std::size_t grid, bool hasLetter) {
        const Rect& area = arrangement.grids[grid];
        return arrangement.looks[grid].isShown && arrangement.looks[grid].labels.rank == 0
                   ? chooseBlockLabels(figure.grids[grid], {area.width, area.height}, arrangement.minTextSize,
                                       arrangement.detail, hasLetter)
                   : BlockLabelStyle();
    };
    bool hasLetter = true;
    for (std::size_t grid = 0; grid < figure.grids.size(); ++grid) {
        hasLetter = hasLetter && (styleOf(grid, true).size > 0 || styleOf(grid, false).size == 0);
    }
    for (std::size_t grid = 0; grid < figure.grids.size(); ++grid) {
        arrangement.looks[grid].blockLabels = styleOf(grid, hasLetter);
    }
}

/// Fills in the labels, the level of detail and the colours.
void chooseDetail(Arrangement& arrangement, const Figure& figure, const View& view, const Fit& fit) {
    const double cellPx = std::min(arrangement.cell.width, arrangement.cell.height) * arrangement.magnification;
    const Detail bySize = detailAt(figure, cellPx);
    arrangement.detail = bySize;
    for (std::size_t grid = 0; grid < figure.grids.size(); ++grid) {
        GridLook& look = arrangement.looks[grid];
        look.labels = chooseLabels(fit.labels[grid], look.cell, arrangement.minTextSize, bySize == Detail::Registers);
        if (look.labels.rank > 0 && figure.grids[grid].ownership() != nullptr) {
            arrangement.detail = std::max(arrangement.detail, Detail::Lanes);
        }
    }
    labelBlocks(arrangement, figure);
    // A figure with no atoms to show, such as one wgmma, spends those sizes on the pattern of its lanes.
    const bool showsPattern = arrangement.detail == Detail::Warps && cellPx >= minLegiblePx;
    arrangement.colourBy = resolve(view.colourBy, figure, showsPattern ? Detail::Lanes : arrangement.detail);
}

double heightOf(const Header& header) {
    return header.area.height > 0 ? header.area.height + belowHeader : 0;
}

} // namespace

void Arrangement::moveBy(Point travel) {
    for (Rect& grid : grids) {
        grid = grid.movedBy(travel);
    }
    header.moveBy(travel);
    bounds = bounds.movedBy(travel);
}

Fit fitFigure(const Figure& figure, const View& view, const Room& room) {
    // The legend follows from the size of the cells, which follows from the height of the legend.
    double reserved = room.hasTitle || room.hasLegend ? 2 * Header::lineHeight + belowHeader : 0;
    for (bool isGuess = true;; isGuess = false) {
        Fit fit = fitGrids(figure, view, room, reserved);
        const double needed = heightOf(arrange(figure, view, fit).header);
        if (needed == reserved || (needed < reserved && !isGuess)) {
            return fit;
        }
        reserved = needed;
    }
}

Arrangement arrange(const Figure& figure, const View& view, const Fit& fit, std::optional<double> cellHeight) {
    const Room& room = fit.room;
    Arrangement arrangement{.cell = fit.cellOfHeight(cellHeight.value_or(fit.cell.height)),
                            .magnification = room.magnification,
                            .minTextSize = room.minTextSize,
                            .grids = std::vector<Rect>(figure.grids.size()),
                            .looks = std::vector<GridLook>(figure.grids.size())};
    const Size grids = placeGrids(arrangement, fit);
    chooseDetail(arrangement, figure, view, fit);
    arrangement.legend = legendOf(figure, view, arrangement);

    const double inner = room.size.width - 2 * room.margin - 1;
    Header& header = arrangement.header;
    header = layOutHeader(figure, view, arrangement.legend, {room.hasTitle, room.hasLegend},
                          std::min(inner, std::max(grids.width, room.headerWidth.value_or(inner))));
    header.moveBy({room.margin, room.margin});
    const double width = std::max(grids.width, header.area.width);
    const double indent = room.headerWidth ? 0 : std::floor((width - grids.width) / 2);
    for (Rect& grid : arrangement.grids) {
        grid = grid.movedBy({room.margin + indent, room.margin + heightOf(header)});
    }
    arrangement.bounds = {0, 0, std::ceil(width - 1e-3) + 2 * room.margin,
                          std::ceil(grids.height - 1e-3) + heightOf(header) + 2 * room.margin};
    return arrangement;
}

Rect rectOf(const Figure& figure, const Arrangement& arrangement, const Region& region) {
    const Cell first = flipped(figure.grids[region.grid], region.first);
    const Cell last = flipped(figure.grids[region.grid], region.last);
    const Rect& area = arrangement.grids[region.grid];
    const auto [width, height] = arrangement.looks[region.grid].cell;
    return {area.x + static_cast<double>(first.col) * width, area.y + static_cast<double>(first.row) * height,
            static_cast<double>(last.col - first.col + 1) * width,
            static_cast<double>(last.row - first.row + 1) * height};
}

Rect rectOf(const Figure& figure, const Arrangement& arrangement, const CellRef& ref) {
    return rectOf(figure, arrangement, Region{ref.grid, ref.cell, ref.cell});
}

const LegendEntry* legendEntryAt(const Arrangement& arrangement, Point point) {
    for (const Header* header : {&arrangement.floatingLegend, &arrangement.header}) {
        for (const Header::Chip& chip : header->chips) {
            if (chip.rect.grown(0.5).contains(point)) {
                return &chip.entry;
            }
        }
    }
    return nullptr;
}

Selection selectionAt(const Figure& figure, const View& view, const Arrangement& arrangement, Point point) {
    if (const LegendEntry* entry = legendEntryAt(arrangement, point)) {
        return {std::nullopt, entry->thread};
    }
    const auto area = std::ranges::find_if(arrangement.grids, [&](const Rect& grid) { return grid.contains(point); });
    const Header& legend = arrangement.floatingLegend;
    if (area == arrangement.grids.end() ||
        (!legend.chips.empty() && legend.area.grown(chrome::legendPadding).contains(point))) {
        return {};
    }
    const auto index = static_cast<std::size_t>(area - arrangement.grids.begin());
    const Grid& grid = figure.grids[index];
    const auto [rows, cols] = drawnExtent(grid);
    const double row = (point.y - area->y) / arrangement.looks[index].cell.height;
    const double col = (point.x - area->x) / arrangement.looks[index].cell.width;
    const CellRef ref{index, flipped(grid, {std::min(rows - 1, static_cast<std::int64_t>(row)),
                                            std::min(cols - 1, static_cast<std::int64_t>(col))})};
    const std::span<const Owner> owners =
        grid.ownership() != nullptr ? grid.ownership()->ownersOf(ref.cell) : std::span<const Owner>();
    const auto inFocus = std::ranges::find_if(
        owners, [&](Owner owner) { return view.focus.contains(owner.thread, grid.lanesPerWarp()); });
    if (inFocus != owners.end()) {
        return {ref, inFocus->thread};
    }
    if (!owners.empty() && arrangement.cellPx(index) >= minBandedPx) {
        const auto bands = static_cast<double>(std::min(owners.size(), maxBands));
        return {ref, owners[static_cast<std::size_t>((row - std::floor(row)) * bands)].thread};
    }
    return selectCell(figure, ref);
}

} // namespace warplens
