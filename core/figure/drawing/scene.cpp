#include "core/figure/drawing/scene.hpp"

#include "core/figure/drawing/arrows.hpp"
#include "core/figure/drawing/cells.hpp"
#include "core/figure/drawing/labels.hpp"
#include "core/figure/drawing/marks.hpp"
#include "core/figure/drawing/rulers.hpp"
#include "core/figure/model/selection.hpp"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

/// Timing measures no owners, only how many wavefronts there are.
bool confirms(const Evidence& evidence, const Figure& figure, std::size_t grid) {
    if (evidence.timings.empty()) {
        return evidence.matches && !evidence.ofTrace && !figure.grids[grid].isCompanion;
    }
    const Timing* const timing = figure.instruction ? timingOf(&evidence, *figure.instruction) : nullptr;
    return timing != nullptr && timing->agrees() && grid + 1 == figure.grids.size();
}

void drawFrame(Surface& surface, const Scene& scene, std::size_t grid) {
    const Colours& colours = scene.colours();
    const std::optional<Evidence>& evidence = scene.view.evidence;
    Rgb frame = scene.figure.grids[grid].isOverrun() ? colours.miscounted : colours.softInk;
    frame = evidence && confirms(*evidence, scene.figure, grid) ? colours.of(*evidence) : frame;
    frame = scene.figure.grids[grid].isBare ? colours.rule : frame;
    const double width = frame == colours.softInk || frame == colours.rule ? 1 : 2;
    surface.frameRect(scene.clipped(scene.arrangement.grids[grid]).grown(width), frame, width);
}

void drawLegend(Surface& surface, const Scene& scene, const Header& header) {
    drawHeader(surface, header);
    const std::int32_t lanes = lanesPerWarp(scene.figure);
    for (const auto& [rect, entry] : header.chips) {
        const bool isPointedAt =
            entry.thread && (entry.thread == scene.view.selection.thread || entry.thread == scene.hovered.thread);
        if (isPointedAt || (entry.warp && scene.view.focus.contains(*entry.warp * lanes, lanes) &&
                            scene.view.focus.contains((*entry.warp + 1) * lanes - 1, lanes))) {
            surface.frameRect(rect, scene.colours().ink, 1);
        }
    }
}

} // namespace

CellWindow Scene::visibleCells(std::size_t grid) const {
    if (!arrangement.shows(grid)) {
        return {};
    }
    const Rect& area = arrangement.grids[grid];
    const Size cell = arrangement.looks[grid].cell;
    const Extent extent = drawnExtent(figure.grids[grid]);
    const auto within = [](double position, std::int64_t count) {
        return static_cast<std::int64_t>(std::clamp(position, 0.0, static_cast<double>(count)));
    };
    return {{within(std::floor((visible.y - area.y) / cell.height), extent.rows),
             within(std::floor((visible.x - area.x) / cell.width), extent.cols)},
            {within(std::ceil((visible.bottom() - area.y) / cell.height), extent.rows),
             within(std::ceil((visible.right() - area.x) / cell.width), extent.cols)}};
}

void drawFigure(Surface& surface, const Scene& scene) {
    const Arrangement& arrangement = scene.arrangement;
    if (arrangement.header.area.meets(scene.visible)) {
        drawLegend(surface, scene, arrangement.header);
    }
    for (std::size_t grid = 0; grid < scene.figure.grids.size(); ++grid) {
        if (!scene.visibleCells(grid).empty()) {
            drawCells(surface, scene, grid);
            drawFrame(surface, scene, grid);
        }
    }
    if (scene.view.evidence && scene.view.evidence->timings.empty() && !scene.view.evidence->ofTrace) {
        drawEvidence(surface, scene, *scene.view.evidence);
    }
    drawHighlight(surface, scene, scene.view.selection);
    if (scene.hovered != scene.view.selection) {
        drawHighlight(surface, scene, scene.hovered);
    }
    for (std::size_t grid = 0; grid < scene.figure.grids.size(); ++grid) {
        if (arrangement.shows(grid) && arrangement.grids[grid].grown(64).meets(scene.visible)) {
            drawBlockLabels(surface, scene, grid);
            drawRulers(surface, scene, grid);
        }
    }
    drawArrows(surface, scene);
    if (const Header& legend = arrangement.floatingLegend; !legend.chips.empty()) {
        const Rect plate = legend.area.grown(chrome::legendPadding);
        surface.fillRect(plate, scene.colours().paper);
        surface.frameRect(plate, scene.colours().faint, 1);
        drawLegend(surface, scene, legend);
    }
}

} // namespace warplens
