#include "core/drawing/scene.hpp"

#include "core/drawing/cells.hpp"
#include "core/drawing/marks.hpp"

#include <algorithm>
#include <array>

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

void drawRulers(Surface& surface, const Scene& scene, std::size_t index) {
    const Rect& area = scene.arrangement.grids[index];
    const Size cell = scene.arrangement.cell;
    const CellWindow window = visibleCells(scene, index);
    const auto [rows, cols] = drawnExtent(scene.figure.grids[index]);
    TextStyle style{chrome::rulerSize, colours::muted, Font::Regular, Align::Centre};

    const std::int64_t colStep = rulerStep(cell.width, textWidth(std::to_string(cols - 1), style.size, style.font) + 6);
    for (std::int64_t col = window.first.col / colStep * colStep; col < window.end.col; col += colStep) {
        surface.drawText({area.x + (static_cast<double>(col) + 0.5) * cell.width, area.y - 5}, std::to_string(col),
                         style);
    }
    style.align = Align::Right;
    const std::int64_t rowStep = rulerStep(cell.height, style.size + 2);
    for (std::int64_t row = window.first.row / rowStep * rowStep; rows > 1 && row < window.end.row; row += rowStep) {
        const double y = area.y + (static_cast<double>(row) + 0.5) * cell.height;
        surface.drawText({area.x - 6, baselineFor(y, style.size)}, std::to_string(row), style);
    }
}

void drawArrow(Surface& surface, Point from, Point direction) {
    const Point tip{from.x + 11 * direction.x, from.y + 11 * direction.y};
    const auto barb = [&](double side) {
        return Segment{
            tip, {tip.x - 3 * (direction.x + side * direction.y), tip.y - 3 * (direction.y + side * direction.x)}};
    };
    surface.strokeSegments(std::to_array({Segment{from, tip}, barb(1), barb(-1)}), colours::softInk, 1);
}

void drawTitleAndAxes(Surface& surface, const Scene& scene, std::size_t index) {
    const Grid& grid = scene.figure.grids[index];
    const Rect& area = scene.arrangement.grids[index];
    const double baseline = area.y - chrome::rulerHeight - 5;
    const std::string caption = captionOf(grid);
    const double captionX = area.x + textWidth(grid.name, chrome::nameSize, Font::Bold) + 8;
    surface.drawText({area.x, baseline}, grid.name, {chrome::nameSize, colours::ink, Font::Bold});
    surface.drawText({captionX, baseline}, caption, {chrome::captionSize, colours::muted});

    const TextStyle axis{chrome::captionSize, colours::softInk, Font::Bold, Align::Right};
    const double captionEnd = captionX + textWidth(caption, chrome::captionSize, Font::Regular);
    const std::string& across = grid.isTransposed ? grid.rowAxis : grid.colAxis;
    const double arrowX = std::max(area.right(), captionEnd + textWidth(across, axis.size, axis.font) + 28) - 12;
    surface.drawText({arrowX - 4, baseline}, across, axis);
    drawArrow(surface, {arrowX, baseline - 3.5}, {1, 0});

    const std::int64_t rows = drawnExtent(grid).rows;
    if (rows > 1) {
        const std::string& name = grid.isTransposed ? grid.colAxis : grid.rowAxis;
        const double centreX = area.x - textWidth(std::to_string(rows - 1), chrome::rulerSize, Font::Regular) - 12 -
                               textWidth(name, axis.size, axis.font) / 2;
        surface.drawText({centreX, area.y + 9}, name, {axis.size, axis.colour, axis.font, Align::Centre});
        drawArrow(surface, {centreX, area.y + 14}, {0, 1});
    }
}

} // namespace

void drawFigure(Surface& surface, const Scene& scene) {
    drawHeader(surface, scene.arrangement.header, scene.arrangement.headerOrigin);
    const std::optional<Evidence>& evidence = scene.view.evidence;
    for (std::size_t index = 0; index < scene.figure.grids.size(); ++index) {
        drawCells(surface, scene, index);
        const Ownership* const ownership = scene.figure.grids[index].ownership();
        Rgb frame = ownership != nullptr && ownership->valuesOutside() > 0 ? colours::miscounted : colours::softInk;
        frame = evidence && evidence->matches ? colourOf(*evidence) : frame;
        const double width = frame == colours::softInk ? 1 : 2;
        surface.frameRect(clipped(scene.arrangement.grids[index], scene).grown(width), frame, width);
        drawRulers(surface, scene, index);
        drawTitleAndAxes(surface, scene, index);
    }
    if (evidence) {
        drawEvidence(surface, scene, *evidence);
    }
    drawHighlight(surface, scene, scene.view.selection);
}

void drawHighlight(Surface& surface, const Scene& scene, const Selection& selection) {
    const Arrangement& arrangement = scene.arrangement;
    if (selection.thread && arrangement.cell.height * scene.pixelsPerUnit >= 2) {
        std::vector<Rect> rects;
        for (const CellRef& ref : cellsOf(scene.figure, *selection.thread)) {
            if (const Rect rect = rectOf(scene.figure, arrangement, ref); rect.meets(scene.visible)) {
                rects.push_back(rect);
            }
        }
        for (const auto& [rect, entry] : arrangement.header.chips) {
            if (entry.thread == selection.thread) {
                rects.push_back({rect.x + arrangement.headerOrigin.x, rect.y + arrangement.headerOrigin.y, rect.width,
                                 rect.height});
            }
        }
        surface.frameRects(rects, colours::ink, 1);
    }
    if (selection.cell) {
        for (const Region& region : inputsOf(scene.figure, *selection.cell)) {
            surface.frameRect(clipped(rectOf(scene.figure, arrangement, region), scene).grown(1), colours::accent, 2);
        }
        for (const CellRef& ref : cellsLinkedTo(scene.figure, *selection.cell)) {
            surface.frameRect(clipped(rectOf(scene.figure, arrangement, ref), scene).grown(1), colours::accent, 3);
        }
        surface.frameRect(clipped(rectOf(scene.figure, arrangement, *selection.cell), scene).grown(2), colours::ink, 3);
    }
}

} // namespace warplens
