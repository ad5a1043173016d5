#include "core/figure/drawing/camera.hpp"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr double leastInView = 120;

Point nearestIn(const Rect& rect, Point point) {
    return {std::clamp(point.x, rect.x, rect.right()), std::clamp(point.y, rect.y, rect.bottom())};
}

/// How far to move what runs from `start` to `end` so that it lies between `low` and `high`.
double travelInto(double start, double end, double low, double high) {
    return start < low ? low - start : std::min(0.0, std::max(high - end, low - start));
}

/// Leaves out the grids, which paint every pixel of theirs: on a large screen painting them twice shows.
void drawPaper(Surface& surface, const Scene& scene) {
    std::vector<Rect> pieces{scene.visible.grown(1)};
    for (const Rect& grid : scene.arrangement.grids) {
        std::vector<Rect> rest;
        for (const Rect& piece : pieces) {
            const Rect hole = grid.grown(-2).within(scene.visible).within(piece).grown(-1);
            if (grid.width < 8 || grid.height < 8 || hole.width <= 0 || hole.height <= 0) {
                rest.push_back(piece);
                continue;
            }
            rest.insert(rest.end(), {{piece.x, piece.y, piece.width, hole.y - piece.y},
                                     {piece.x, hole.y, hole.x - piece.x, hole.height},
                                     {hole.right(), hole.y, piece.right() - hole.right(), hole.height},
                                     {piece.x, hole.bottom(), piece.width, piece.bottom() - hole.bottom()}});
        }
        std::erase_if(rest, [](const Rect& piece) { return piece.width <= 0 || piece.height <= 0; });
        pieces = std::move(rest);
    }
    surface.fillRects(pieces, scene.colours().paper);
}

} // namespace

Arrangement arrangeAt(const Figure& figure, const View& view, const Fit& fit, const Viewpoint& viewpoint) {
    Arrangement arrangement = arrange(figure, view, fit, viewpoint.cellHeight);
    const Size cell = arrangement.looks[viewpoint.grid].cell;
    const Rect& grid = arrangement.grids[viewpoint.grid];
    const auto travel = [](double wanted, double length, double room) {
        const double least = std::min({leastInView, length, room});
        return std::round(std::clamp(room / 2 - wanted, least - length, room - least));
    };
    arrangement.moveBy({travel(grid.x + viewpoint.col * cell.width, arrangement.bounds.width, viewpoint.width),
                        travel(grid.y + viewpoint.row * cell.height, arrangement.bounds.height, viewpoint.height)});

    const Rect room{0, 0, viewpoint.width, viewpoint.height};
    if (!std::ranges::all_of(arrangement.header.chips,
                             [&](const Header::Chip& chip) { return room.contains(chip.rect.centre()); })) {
        constexpr double inset = 8 + chrome::legendPadding;
        Header& legend = arrangement.floatingLegend;
        legend = layOutLegend(view, arrangement.legend, room.width - 2 * inset);
        legend.moveBy(
            {std::round(room.width - inset - legend.area.width), std::round(room.height - inset - legend.area.height)});
    }
    return arrangement;
}

void Camera::show(std::shared_ptr<const Figure> figure, View view, const std::optional<Viewpoint>& viewpoint) {
    m_viewpoint = viewpoint;
    m_figure = std::move(figure);
    m_view = std::move(view);
    m_samples = {};
    resize(m_room);
}

void Camera::resize(Size room) {
    m_room = room;
    m_fit = m_figure ? fitFigure(*m_figure, m_view, {room}) : Fit();
    setViewpoint(m_viewpoint);
}

void Camera::setViewpoint(const std::optional<Viewpoint>& viewpoint) {
    m_viewpoint = viewpoint && m_fit.boxOf(viewpoint->grid) != nullptr ? viewpoint : std::nullopt;
    m_anchor.reset();
    rearrange();
}

void Camera::rearrange() {
    if (!m_figure) {
        m_arrangement = {};
    } else if (m_viewpoint) {
        m_viewpoint->cellHeight = std::min(m_viewpoint->cellHeight, Viewpoint::maxCellHeight);
        m_viewpoint->width = m_room.width;
        m_viewpoint->height = m_room.height;
        m_arrangement = arrangeAt(*m_figure, m_view, m_fit, *m_viewpoint);
    } else {
        m_arrangement = arrange(*m_figure, m_view, m_fit);
        const double spare = m_fit.isShelfPinned ? 0 : m_room.height - m_arrangement.bounds.height;
        m_arrangement.moveBy({std::floor(std::max(0.0, m_room.width - m_arrangement.bounds.width) / 2),
                              std::floor(std::max(0.0, spare) / 2)});
    }
}

double Camera::cellHeight() const {
    return m_viewpoint ? m_viewpoint->cellHeight : m_fit.cell.height;
}

Size Camera::cellOf(std::size_t grid, double figureCellHeight) const {
    const Size cell = m_fit.boxOf(grid)->cellFor(m_fit.cellOfHeight(figureCellHeight));
    return {snapped(cell.width), snapped(cell.height)};
}

Viewpoint Camera::placeAt(Point point) const {
    const auto nearest = std::ranges::min_element(m_arrangement.grids, {}, [&](const Rect& grid) {
        const Point edge = nearestIn(grid, point);
        return grid.width > 0 ? std::hypot(point.x - edge.x, point.y - edge.y) : HUGE_VAL;
    });
    const auto grid = static_cast<std::size_t>(nearest - m_arrangement.grids.begin());
    const Size cell = m_arrangement.looks[grid].cell;
    return {grid, (point.y - nearest->y) / cell.height, (point.x - nearest->x) / cell.width, cellHeight()};
}

void Camera::zoomAt(Point anchor, double factor) {
    if (!hasCells()) {
        return;
    }
    if (!m_anchor || m_anchor->cursor != anchor) {
        // Beside a grid, its nearest edge stays put: the gaps do not grow with the cells.
        const Point point = nearestIn(m_arrangement.grids[placeAt(anchor).grid], anchor);
        m_anchor = {anchor, point, placeAt(point)};
    }
    Viewpoint next = m_anchor->place;
    next.cellHeight = std::clamp(cellHeight() * factor, std::min(m_fit.cell.height / 2, cellHeightFor(Detail::Warps)),
                                 Viewpoint::maxCellHeight);
    const Size cell = cellOf(next.grid, next.cellHeight);
    next.row += (middle().y - m_anchor->point.y) / cell.height;
    next.col += (middle().x - m_anchor->point.x) / cell.width;
    m_viewpoint = next;
    rearrange();
}

Point Camera::pivot() const {
    if (m_view.selection.cell && m_arrangement.shows(m_view.selection.cell->grid)) {
        const Point selected = rectOf(*m_figure, m_arrangement, *m_view.selection.cell).centre();
        if (Rect{0, 0, m_room.width, m_room.height}.contains(selected)) {
            const bool isAnchor =
                m_anchor && std::hypot(m_anchor->cursor.x - selected.x, m_anchor->cursor.y - selected.y) < 1;
            return isAnchor ? m_anchor->cursor : selected;
        }
    }
    return middle();
}

void Camera::zoomBy(double factor) {
    zoomAt(pivot(), factor);
}

void Camera::zoomTo(double height) {
    if (hasCells() && !m_viewpoint && pivot() == middle()) {
        // The middle of a fitted figure is mostly a gap. Its result starts at the top left.
        const std::size_t main = m_figure->mainGrid.value_or(m_figure->grids.size() - 1);
        const std::size_t grid = m_arrangement.shows(main) ? main : m_fit.major.boxes.back().grid;
        const Point corner{rowRulerWidth(m_figure->grids[grid]) + 24, chrome::titleHeight + chrome::rulerHeight + 10};
        const auto [rows, cols] = drawnExtent(m_figure->grids[grid]);
        const Size cell = cellOf(grid, height);
        setViewpoint(Viewpoint{grid, std::min((middle().y - corner.y) / cell.height, static_cast<double>(rows) / 2),
                               std::min((middle().x - corner.x) / cell.width, static_cast<double>(cols) / 2), height});
        return;
    }
    // A hair more, lest rounding leave the cells a whole pixel short.
    zoomBy(height / cellHeight() * (1 + 1e-9));
}

void Camera::panBy(Point travel) {
    if (hasCells()) {
        setViewpoint(placeAt({middle().x - travel.x, middle().y - travel.y}));
    }
}

void Camera::reveal(const CellRef& ref) {
    if (m_viewpoint && m_arrangement.shows(ref.grid)) {
        const Rect cell = rectOf(*m_figure, m_arrangement, ref);
        const double left = rowRulerWidth(m_figure->grids[ref.grid]) + 16;
        const double bottom = m_room.height - 4 * chrome::legendPadding - m_arrangement.floatingLegend.area.height;
        panBy({travelInto(cell.x, cell.right(), left, m_room.width - 8),
               travelInto(cell.y, cell.bottom(), chrome::rulerHeight + 8, bottom)});
    }
}

void Camera::goTo(const CellRef& ref) {
    const double labelled = cellHeightFor(Detail::Lanes);
    if (m_arrangement.shows(ref.grid) && (m_viewpoint || m_arrangement.looks[ref.grid].labels.rank == 0)) {
        const Cell drawn = flipped(m_figure->grids[ref.grid], ref.cell);
        setViewpoint(Viewpoint{ref.grid, static_cast<double>(drawn.row) + 0.5, static_cast<double>(drawn.col) + 0.5,
                               std::max(cellHeight(), labelled)});
    }
}

Selection Camera::selectionAt(Point point) const {
    return m_figure ? warplens::selectionAt(*m_figure, m_view, m_arrangement, point) : Selection();
}

void Camera::draw(Surface& surface, double pixelsPerUnit, const Selection& hovered) {
    const Scene scene{*m_figure,     m_view, m_arrangement, m_samples, {0, 0, m_room.width, m_room.height},
                      pixelsPerUnit, hovered};
    drawPaper(surface, scene);
    drawFigure(surface, scene);
}

} // namespace warplens
