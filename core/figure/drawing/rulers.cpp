#include "core/figure/drawing/rulers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace warplens {
namespace {

/// The smallest power of two of cells that is `room` long.
std::int64_t rulerStep(double cellLength, double room) {
    std::int64_t step = 1;
    while (static_cast<double>(step) * cellLength < room) {
        step *= 2;
    }
    return step;
}

class Rulers {
public:
    Rulers(Surface& surface, const Scene& scene, std::size_t grid)
        : m_surface(surface), m_scene(scene), m_colours(scene.colours()), m_grid(scene.figure.grids[grid]),
          m_area(scene.arrangement.grids[grid]), m_look(scene.arrangement.looks[grid]),
          m_window(scene.visibleCells(grid)), m_extent(drawnExtent(m_grid)),
          m_width(rowRulerWidth(m_grid) + chrome::rulerGap + 2),
          m_corner{std::max(m_area.x, std::min(scene.visible.x + m_width, m_area.right())),
                   std::max(m_area.y, std::min(scene.visible.y + chrome::rulerHeight + 2, m_area.bottom()))} {}

    void draw() {
        if (m_grid.isBare) {
            drawRowGroups();
            drawTitle();
            return;
        }
        const bool isPinnedLeft = m_corner.x > m_area.x;
        const bool isPinnedAbove = m_area.y - chrome::rulerHeight - chrome::titleHeight + 2 < m_scene.visible.y;
        if (isPinnedLeft) {
            const Rect band{m_corner.x - m_width, m_area.y - 2, m_width, m_area.height + 4};
            drawBand(band, {m_corner.x - 1, band.y, 1, band.height});
        }
        drawRowNumbers();
        drawRowGroups();
        double numbersFrom = m_corner.x;
        if (isPinnedAbove) {
            const double left = m_corner.x - m_width;
            const Rect band{left, m_corner.y - chrome::rulerHeight - 2, m_area.right() + 2 - left,
                            chrome::rulerHeight + 2};
            drawBand(band, {m_corner.x - 1, m_corner.y - 1, band.right() - m_corner.x, 1});
            numbersFrom = drawNamePlate(left + 4);
        } else {
            drawTitle();
        }
        drawColumnNumbers(isPinnedAbove || isPinnedLeft ? numbersFrom : m_scene.visible.x);
    }

private:
    [[nodiscard]] const std::string& downAxis() const { return m_grid.isTransposed ? m_grid.colAxis : m_grid.rowAxis; }
    [[nodiscard]] const std::string& acrossAxis() const {
        return m_grid.isTransposed ? m_grid.rowAxis : m_grid.colAxis;
    }
    [[nodiscard]] TextStyle axisStyle(Align align) const {
        return {chrome::captionSize, m_colours.softInk, Font::Bold, align};
    }

    void drawBand(const Rect& band, const Rect& edge) {
        m_surface.fillRect(m_scene.clipped(band), m_colours.paper);
        m_surface.fillRect(m_scene.clipped(edge), m_colours.softInk);
    }

    void drawArrow(Point from, Point direction) {
        const Point tip{from.x + 9 * direction.x, from.y + 9 * direction.y};
        const auto barb = [&](double side) {
            return Segment{
                tip, {tip.x - 3 * (direction.x + side * direction.y), tip.y - 3 * (direction.y + side * direction.x)}};
        };
        m_surface.strokeSegments(std::to_array({Segment{from, tip}, barb(1), barb(-1)}), m_colours.softInk, 1);
    }

    void drawRowNumbers() {
        const TextStyle style{chrome::rulerSize, m_colours.muted, Font::Regular, Align::Right};
        const double height = m_look.cell.height;
        const std::int64_t step = rulerStep(height, height >= style.size + 1 ? 0 : 2 * style.size);
        const bool isNumbered = m_extent.rows > 1 || (m_grid.isFootprint && !m_grid.rowAxis.empty());
        for (std::int64_t row = m_window.first.row / step * step; isNumbered && row < m_window.end.row; row += step) {
            const double y = m_area.y + (static_cast<double>(row) + 0.5) * height;
            if (m_corner.y == m_area.y || y > m_corner.y + style.size / 2) {
                m_surface.drawText({m_corner.x - chrome::rulerGap, baselineFor(y, style.size)},
                                   std::to_string(m_grid.origin.row + row), style);
            }
        }
    }

    /// A bracket beside the numbers, with the name at the middle of what is in view.
    void drawRowGroups() {
        const TextStyle style{chrome::rulerSize, m_colours.ink, Font::Bold, Align::Right};
        const std::vector<RowGroup>& groups = m_grid.rowGroups;
        const double x = m_corner.x - m_width + std::round(groupNamesWidth(m_grid)) + 6;
        const auto topOf = [&](std::int64_t row) { return m_area.y + static_cast<double>(row) * m_look.cell.height; };
        double named = -HUGE_VAL;
        for (const auto& [first, end, name] : groups) {
            const double top = std::max(topOf(first), m_corner.y);
            const double bottom = std::min(topOf(end), m_scene.visible.bottom());
            if (const double y = (top + bottom) / 2; bottom > top && y - named >= style.size) {
                m_surface.fillRect({x, top + 1, 1, std::max(1.0, bottom - top - 2)}, m_colours.faint);
                m_surface.drawText({x - 4, baselineFor(y, style.size)}, name, style);
                named = y;
            }
        }
    }

    /// Leaves out those that would start before `from`.
    void drawColumnNumbers(double from) {
        const TextStyle style{chrome::rulerSize, m_colours.muted, Font::Regular, Align::Centre};
        const double width = m_look.cell.width;
        const double widest = textWidth(std::to_string(m_grid.origin.col + m_extent.cols - 1), style.size, style.font);
        const std::int64_t step = rulerStep(width, width >= widest + 4 ? 0 : widest + 12);
        for (std::int64_t col = m_window.first.col / step * step; col < m_window.end.col; col += step) {
            const std::string number = std::to_string(m_grid.origin.col + col);
            const double x = m_area.x + (static_cast<double>(col) + 0.5) * width;
            if (const double half = textWidth(number, style.size, style.font) / 2;
                x - half >= from && (col == 0 || x + half <= m_area.right() + 1)) {
                m_surface.drawText({x, m_corner.y - 4}, number, style);
            }
        }
    }

    /// Where it is short of room, it keeps the axes or the caption, whichever says more.
    void drawTitle() {
        const double baseline = m_area.y - (m_grid.isBare ? 4 : chrome::rulerHeight) - 4;
        const double room = std::max(m_area.width, m_look.titleWidth);
        const std::string name = fittedText(headingOf(m_grid), chrome::nameSize, Font::Bold, room);
        const double nameWidth = textWidth(name, chrome::nameSize, Font::Bold) + 7;
        std::string caption = captionOf(m_grid);
        const double spare = room - nameWidth + 1 - (needsAxes(m_grid) ? axesWidth(m_grid) : 0);
        if (textWidth(caption, chrome::captionSize, Font::Regular) > spare) {
            caption = m_grid.isOptional || needsAxes(m_grid)
                          ? ""
                          : fittedText(std::move(caption), chrome::captionSize, Font::Regular, spare);
        }
        const double width = nameWidth + textWidth(caption, chrome::captionSize, Font::Regular) + axesWidth(m_grid);
        const double x = std::max(m_area.x, std::min(m_corner.x, m_area.right() - width));
        m_surface.drawText({x, baseline}, name, {chrome::nameSize, m_colours.ink, Font::Bold});
        m_surface.drawText({x + nameWidth, baseline}, caption, {chrome::captionSize, m_colours.muted});
        if (m_grid.isBare || width > room + 1) {
            return;
        }
        double right = std::floor(std::max(std::min(m_area.right(), m_scene.visible.right() - 6), x + width));
        if (!acrossAxis().empty()) {
            drawArrow({right - 10, baseline - 3.5}, {1, 0});
            m_surface.drawText({right - 13, baseline}, acrossAxis(), axisStyle(Align::Right));
            right = std::round(right - textWidth(acrossAxis(), chrome::captionSize, Font::Bold) - 20);
        }
        if (!downAxis().empty() && m_extent.rows > 1) {
            drawArrow({right - 3.5, baseline - 8.5}, {0, 1});
            m_surface.drawText({right - 9, baseline}, downAxis(), axisStyle(Align::Right));
        }
    }

    /// The name and both axes, in place of a title that is out of view. Returns where it ends.
    double drawNamePlate(double x) {
        const double baseline = m_corner.y - 4;
        const auto write = [&](const std::string& text, const TextStyle& style, double gap) {
            m_surface.drawText({x, baseline}, text, style);
            x = std::round(x + textWidth(text, style.size, style.font) + gap);
        };
        write(headingOf(m_grid), {chrome::nameSize, m_colours.ink, Font::Bold}, 8);
        write(downAxis(), axisStyle(Align::Left), 6);
        drawArrow({x, baseline - 8.5}, {0, 1});
        x += 11;
        write(acrossAxis(), axisStyle(Align::Left), 3);
        drawArrow({x, baseline - 3.5}, {1, 0});
        return x + 17;
    }

    Surface& m_surface;
    const Scene& m_scene;
    const Colours& m_colours;
    const Grid& m_grid;
    Rect m_area;
    const GridLook& m_look;
    CellWindow m_window;
    Extent m_extent;
    double m_width; ///< Of the row numbers, with the space around them.
    Point m_corner; ///< Where the rulers meet.
};

} // namespace

void drawRulers(Surface& surface, const Scene& scene, std::size_t grid) {
    Rulers(surface, scene, grid).draw();
}

} // namespace warplens
