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
          m_area(scene.arrangement.grids[grid]), m_window(scene.visibleCells(grid)), m_extent(drawnExtent(m_grid)),
          m_width(rowRulerWidth(m_grid) + 11),
          m_corner{std::max(m_area.x, std::min(scene.visible.x + m_width, m_area.right())),
                   std::max(m_area.y, std::min(scene.visible.y + chrome::rulerHeight + 2, m_area.bottom()))} {}

    void draw() {
        if (m_grid.isBare) {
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
        const double axisWidth = textWidth(downAxis(), chrome::captionSize, Font::Bold);
        if (const double x = m_area.x - m_width - 1 - axisWidth / 2;
            !isPinnedAbove && m_extent.rows > 1 && !downAxis().empty() && x - axisWidth / 2 >= m_scene.visible.x) {
            m_surface.drawText({x, m_area.y + 9}, downAxis(), axisStyle(Align::Centre));
            drawArrow({x, m_area.y + 14}, {0, 1});
        }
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
        const Point tip{from.x + 11 * direction.x, from.y + 11 * direction.y};
        const auto barb = [&](double side) {
            return Segment{
                tip, {tip.x - 3 * (direction.x + side * direction.y), tip.y - 3 * (direction.y + side * direction.x)}};
        };
        m_surface.strokeSegments(std::to_array({Segment{from, tip}, barb(1), barb(-1)}), m_colours.softInk, 1);
    }

    void drawRowNumbers() {
        const TextStyle style{chrome::rulerSize, m_colours.muted, Font::Regular, Align::Right};
        const double height = m_scene.arrangement.cell.height;
        const std::int64_t step = rulerStep(height, style.size + 4);
        const bool isNumbered = m_extent.rows > 1 || (m_grid.isFootprint && !m_grid.rowAxis.empty());
        for (std::int64_t row = m_window.first.row / step * step; isNumbered && row < m_window.end.row; row += step) {
            const double y = m_area.y + (static_cast<double>(row) + 0.5) * height;
            if (m_corner.y == m_area.y || y > m_corner.y + style.size / 2) {
                m_surface.drawText({m_corner.x - 6, baselineFor(y, style.size)},
                                   std::to_string(m_grid.origin.row + row), style);
            }
        }
    }

    /// Leaves out those that would start before `from`.
    void drawColumnNumbers(double from) {
        const TextStyle style{chrome::rulerSize, m_colours.muted, Font::Regular, Align::Centre};
        const double width = m_scene.arrangement.cell.width;
        const double widest = textWidth(std::to_string(m_grid.origin.col + m_extent.cols - 1), style.size, style.font);
        const std::int64_t step = rulerStep(width, widest + 7);
        for (std::int64_t col = m_window.first.col / step * step; col < m_window.end.col; col += step) {
            const std::string number = std::to_string(m_grid.origin.col + col);
            const double x = m_area.x + (static_cast<double>(col) + 0.5) * width;
            if (x - textWidth(number, style.size, style.font) / 2 >= from) {
                m_surface.drawText({x, m_corner.y - 5}, number, style);
            }
        }
    }

    void drawTitle() {
        const double baseline = m_area.y - (m_grid.isBare ? 4 : chrome::rulerHeight) - 5;
        const std::string caption = captionOf(m_grid);
        const double nameWidth = textWidth(m_grid.name, chrome::nameSize, Font::Bold) + 8;
        const double width = nameWidth + textWidth(caption, chrome::captionSize, Font::Regular) +
                             textWidth(acrossAxis(), chrome::captionSize, Font::Bold) + 28;
        const double x = std::max(m_area.x, std::min(m_corner.x, m_area.right() - width));
        m_surface.drawText({x, baseline}, m_grid.name, {chrome::nameSize, m_colours.ink, Font::Bold});
        m_surface.drawText({x + nameWidth, baseline}, caption, {chrome::captionSize, m_colours.muted});

        if (acrossAxis().empty()) {
            return;
        }
        const double arrowX = std::max(std::min(m_area.right(), m_scene.visible.right() - 6), x + width) - 12;
        m_surface.drawText({arrowX - 4, baseline}, acrossAxis(), axisStyle(Align::Right));
        drawArrow({arrowX, baseline - 3.5}, {1, 0});
    }

    /// The name and both axes, in place of a title that is out of view. Returns where it ends.
    double drawNamePlate(double x) {
        const double baseline = m_corner.y - 5;
        const auto write = [&](const std::string& text, const TextStyle& style, double gap) {
            m_surface.drawText({x, baseline}, text, style);
            x = std::round(x + textWidth(text, style.size, style.font) + gap);
        };
        write(m_grid.name, {chrome::captionSize + 2, m_colours.ink, Font::Bold}, 8);
        write(downAxis(), axisStyle(Align::Left), 6);
        drawArrow({x, baseline - 10}, {0, 1});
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
