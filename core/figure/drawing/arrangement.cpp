#include "core/figure/drawing/arrangement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace warplens {
namespace {

constexpr double margin = 18;
constexpr double gap = 16;
constexpr double above = chrome::titleHeight + chrome::rulerHeight;
constexpr double minHeaderWidth = 260;
constexpr double usualHeader = 480;
constexpr double maxHeaderWidth = 1000;
constexpr int minSnapped = 4;
constexpr double minCellHeight = 1e-12;

bool hasFreeCorner(const Placement& placement) {
    return placement.isTable && std::ranges::count(placement.positions, Cell{0, 0}) == 0;
}

/// A small figure of owners or coordinates has wide cells, which hold "T31 V7" on one line. Any other has square ones.
double cellAspect(const Figure& figure, const View& view) {
    constexpr std::int64_t maxWideColumns = 40;
    if (figure.placement.cellAspect) {
        return *figure.placement.cellAspect;
    }
    std::int64_t columns = 0;
    for (std::size_t i = 0; i < figure.grids.size(); ++i) {
        const Grid& grid = figure.grids[i];
        if (grid.offsets() != nullptr && !grid.offsets()->holdsCoordinates()) {
            return 1;
        }
        const bool isAboveAnother = hasFreeCorner(figure.placement) && figure.placement.positions[i].row == 0;
        columns += isAboveAnother ? 0 : drawnExtent(grid).cols;
    }
    columns = view.onlyGrids.size() == 1 ? drawnExtent(figure.grids[view.onlyGrids.front()]).cols : columns;
    return columns <= maxWideColumns ? 1.7 : 1;
}

/// Whole units keep the lines between cells even.
double snapped(double length) {
    return length >= minSnapped ? std::floor(length) : length;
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

    const double axis = textWidth(grid.isTransposed ? grid.colAxis : grid.rowAxis, chrome::captionSize, Font::Bold);
    const double title = textWidth(grid.name, chrome::nameSize, Font::Bold) +
                         textWidth(captionOf(grid), chrome::captionSize, Font::Regular) +
                         textWidth(grid.isTransposed ? grid.rowAxis : grid.colAxis, chrome::captionSize, Font::Bold) +
                         (grid.colAxis.empty() ? 10 : 38);
    return {cells, std::ceil(rowRulerWidth(grid) + axis) + 14, std::ceil(std::max(cells.width, title))};
}

Rect placed(const Block& block, double x, double y) {
    return {x, y, block.cells.width, block.cells.height};
}

/// Fills in grids and bounds. The first grids of all rows line up.
void placeRows(Arrangement& arrangement, std::span<const Block> blocks, std::span<const Cell> positions) {
    Point next;
    Size reach{0, margin - gap};
    double firstRuler = 0;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        firstRuler = positions[i].col == 0 ? std::max(firstRuler, blocks[i].ruler) : firstRuler;
    }
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        next = positions[i].col == 0 ? Point{margin + firstRuler, reach.height + gap + above}
                                     : Point{next.x + blocks[i - 1].width + gap + blocks[i].ruler, next.y};
        arrangement.grids.push_back(placed(blocks[i], next.x, next.y));
        reach = {std::max(reach.width, next.x + blocks[i].width),
                 std::max(reach.height, next.y + std::ceil(blocks[i].cells.height))};
    }
    arrangement.bounds = {0, 0, reach.width + margin, reach.height + margin};
}

/// Fills in grids and bounds, and gives the size of the table's top left field.
Size placeTable(Arrangement& arrangement, std::span<const Block> blocks, std::span<const Cell> places) {
    const bool lastSpansRows = std::ranges::count(places, places.back().col, &Cell::col) == 1;
    std::vector<double> rulers(blocks.size());
    std::vector<double> widths(blocks.size());
    std::vector<double> heights(blocks.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const auto [row, col] = places[i];
        rulers[col] = std::max(rulers[col], blocks[i].ruler);
        widths[col] = std::max(widths[col], blocks[i].width);
        if (!lastSpansRows || i + 1 < blocks.size()) {
            heights[row] = std::max(heights[row], std::ceil(blocks[i].cells.height));
        }
    }
    Size reach;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const auto [row, col] = places[i];
        Point at{margin + rulers[col], margin + above};
        for (std::int64_t before = 0; before < std::max(row, col); ++before) {
            at.x += before < col ? rulers[before] + widths[before] + gap : 0;
            at.y += before < row ? heights[before] + gap + above : 0;
        }
        arrangement.grids.push_back(placed(blocks[i], at.x, at.y));
        reach = {std::max(reach.width, at.x + blocks[i].width),
                 std::max(reach.height, at.y + std::ceil(blocks[i].cells.height))};
    }
    arrangement.bounds = {0, 0, reach.width + margin, reach.height + margin};
    return {rulers[0] + widths[0], above + heights[0]};
}

/// Fills in cell, grids and bounds, and gives the free room at the top left.
Size placeGrids(Arrangement& arrangement, const Figure& figure, const View& view, double cellHeight) {
    arrangement.cell = cellSizeOf(figure, view, cellHeight);
    std::vector<Block> blocks;
    for (std::size_t grid = 0; grid < figure.grids.size(); ++grid) {
        if (view.shows(grid)) {
            blocks.push_back(blockOf(figure.grids[grid], arrangement.cell));
        }
    }
    if (!view.onlyGrids.empty()) {
        placeRows(arrangement, blocks, inRows(std::array{std::ssize(blocks)}));
        for (std::size_t grid = 0; grid < figure.grids.size(); ++grid) {
            arrangement.grids.insert(arrangement.grids.begin() + static_cast<std::ptrdiff_t>(grid),
                                     view.shows(grid) ? 0 : 1, Rect());
        }
        return {};
    }
    const Placement placement = placementOf(figure);
    if (!placement.isTable) {
        placeRows(arrangement, blocks, placement.positions);
        return {};
    }
    const Size corner = placeTable(arrangement, blocks, placement.positions);
    return hasFreeCorner(placement) ? corner : Size();
}

bool fitsIn(const Rect& bounds, Size room) {
    return bounds.width <= room.width && bounds.height <= room.height;
}

/// The largest cell height below `tooLarge` that fits, to within the factor `precision`.
template <class Fits>
double largestFitting(double tooLarge, double precision, const Fits& fits) {
    double fitting = minCellHeight;
    while (tooLarge > fitting * precision) {
        const double middle = std::sqrt(fitting * tooLarge);
        (fits(middle) ? fitting : tooLarge) = middle;
    }
    return fitting;
}

/// Where a header goes that does not fit in the free corner.
struct HeaderPlace {
    bool isBeside = false;
    double width = usualHeader;
    double widest = maxHeaderWidth; ///< Above wide grids it takes more, up to this.
};

/// Whichever leaves the cells larger once fitted. It does not depend on the zoom, so the header does not jump about.
HeaderPlace headerPlaceFor(const Figure& figure, const View& view, Size room) {
    constexpr double headerHeight = 130;
    constexpr double largeEnough = 26;
    const auto cellWithout = [&](Size taken) {
        return largestFitting(largeEnough, 1.04, [&](double cellHeight) {
            Arrangement bare;
            placeGrids(bare, figure, view, cellHeight);
            return fitsIn(bare.bounds, {room.width - taken.width, room.height - taken.height});
        });
    };
    const double width = std::max(minHeaderWidth, minHeaderWidthOf(figure));
    const bool isBeside = cellWithout({width + gap, 0}) > 1.1 * cellWithout({0, headerHeight});
    return {isBeside, isBeside ? width : std::clamp(room.width - 2 * margin, minHeaderWidth, usualHeader),
            std::clamp(room.width - 2 * margin, minHeaderWidth, maxHeaderWidth)};
}

Arrangement arrangeWith(const Figure& figure, const View& view, double cellHeight, double magnification,
                        HeaderPlace place) {
    Arrangement arrangement{.magnification = magnification};
    const Size corner = placeGrids(arrangement, figure, view, cellHeight);
    arrangement.detail = detailAt(figure, arrangement.cellPx());
    if (arrangement.cell.width > arrangement.cell.height && arrangement.cellPx() >= minLegiblePx) {
        // A wide cell has room for its thread sooner, and the more so for a short number.
        const double widthPx = arrangement.cell.width * magnification * (lastThread(figure) < 100 ? 1.25 : 1);
        arrangement.detail = std::max(arrangement.detail, std::min(detailAt(figure, widthPx), Detail::Lanes));
    }
    // A figure with no atoms to show, such as one wgmma, spends those sizes on the pattern of its lanes.
    const bool showsPattern = arrangement.detail == Detail::Warps && arrangement.cellPx() >= minLegiblePx;
    arrangement.colourBy = resolve(view.colourBy, figure, showsPattern ? Detail::Lanes : arrangement.detail);
    const Legend legend = Colouring(figure, view, arrangement.colourBy).legend(arrangement.detail);

    Header& header = arrangement.header;
    Rect& bounds = arrangement.bounds;
    header = layOutHeader(figure, view, legend, std::min(corner.width, maxHeaderWidth));
    if (!fitsIn(header.area, corner) && place.isBeside) {
        header = layOutHeader(figure, view, legend, place.width);
        // It may reach into the corner, if it ends above the grid there.
        const double shift = std::max(0.0, std::ceil(header.area.width) + gap -
                                               (header.area.height <= corner.height ? corner.width : 0));
        for (Rect& grid : arrangement.grids) {
            grid.x += shift;
        }
        bounds = {0, 0, bounds.width + shift, std::max(bounds.height, header.area.height + 2 * margin)};
    } else if (!fitsIn(header.area, corner)) {
        header = layOutHeader(figure, view, legend,
                              std::min(std::max(place.width, bounds.width - 2 * margin), place.widest));
        const double shift = header.area.height + gap;
        for (Rect& grid : arrangement.grids) {
            grid.y += shift;
        }
        bounds = {0, 0, std::max(bounds.width, std::ceil(header.area.width) + 2 * margin), bounds.height + shift};
    }
    header.moveBy({margin, margin});
    return arrangement;
}

} // namespace

void Arrangement::moveBy(Point travel) {
    for (Rect& grid : grids) {
        grid = grid.movedBy(travel);
    }
    header.moveBy(travel);
    bounds = bounds.movedBy(travel);
}

Size cellSizeOf(const Figure& figure, const View& view, double cellHeight) {
    Size cell{snapped(snapped(cellHeight) * cellAspect(figure, view)), snapped(cellHeight)};
    if (figure.grids.size() == 1) {
        // A long vector would be thinner than its frame.
        constexpr double thinnest = 32;
        const auto [rows, cols] = drawnExtent(figure.grids.front());
        const auto stretched = [](double length, std::int64_t cells, std::int64_t otherCells) {
            return otherCells / 32 >= cells ? std::max(length, snapped(thinnest / static_cast<double>(cells))) : length;
        };
        cell = {stretched(cell.width, cols, rows), stretched(cell.height, rows, cols)};
    }
    return cell;
}

Arrangement arrange(const Figure& figure, const View& view, double cellHeight, std::optional<Size> room) {
    return arrangeWith(figure, view, cellHeight, 1, room ? headerPlaceFor(figure, view, *room) : HeaderPlace());
}

Arrangement arrangeToFit(const Figure& figure, const View& view, Size room, double maxCellHeight,
                         double magnification) {
    const HeaderPlace place = headerPlaceFor(figure, view, room);
    const auto arranged = [&](double cellHeight) {
        return arrangeWith(figure, view, cellHeight, magnification, place);
    };
    // Titles do not shrink, so the room is widened to what they need, and the cells get at least a little.
    const Rect least = arranged(minCellHeight).bounds;
    room = {std::max(room.width, least.width), std::max(room.height, least.height + 32)};
    const auto fits = [&](double cellHeight) {
        Arrangement bare; // Laying out the header is most of the work.
        placeGrids(bare, figure, view, cellHeight);
        return fitsIn(bare.bounds, room) && fitsIn(arranged(cellHeight).bounds, room);
    };
    // A larger cell can fit where a smaller one does not, by making room for the header in the corner. So try each.
    for (auto whole = static_cast<int>(maxCellHeight); whole >= minSnapped; --whole) {
        if (fits(whole)) {
            return arranged(whole);
        }
    }
    return arranged(largestFitting(minSnapped, 1.002, fits));
}

double rowRulerWidth(const Grid& grid) {
    return grid.isBare ? 0
                       : std::ceil(textWidth(std::to_string(grid.origin.row + drawnExtent(grid).rows - 1),
                                             chrome::rulerSize, Font::Regular));
}

std::string captionOf(const Grid& grid) {
    const auto [rows, cols] = drawnExtent(grid);
    return grid.isBare ? grid.caption
                       : fmt::format("{} × {}{}", rows, cols, grid.caption.empty() ? "" : ", " + grid.caption);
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
    const double row = (point.y - area->y) / arrangement.cell.height;
    const double col = (point.x - area->x) / arrangement.cell.width;
    const CellRef ref{index, flipped(grid, {std::min(rows - 1, static_cast<std::int64_t>(row)),
                                            std::min(cols - 1, static_cast<std::int64_t>(col))})};
    const std::span<const Owner> owners =
        grid.ownership() != nullptr ? grid.ownership()->ownersOf(ref.cell) : std::span<const Owner>();
    const auto inFocus = std::ranges::find_if(
        owners, [&](Owner owner) { return view.focus.contains(owner.thread, grid.lanesPerWarp()); });
    if (inFocus != owners.end()) {
        return {ref, inFocus->thread};
    }
    if (!owners.empty() && arrangement.cellPx() >= minBandedPx) {
        const auto bands = static_cast<double>(std::min(owners.size(), maxBands));
        return {ref, owners[static_cast<std::size_t>((row - std::floor(row)) * bands)].thread};
    }
    return selectCell(figure, ref);
}

} // namespace warplens
