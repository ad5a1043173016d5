#include "core/figure/drawing/marks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxLinksShown = 2048;

void drawTicks(Surface& surface, const Scene& scene, Rgb colour) {
    const double cellHeight = scene.arrangement.cell.height;
    if (scene.arrangement.cellPx() < minBandedPx) {
        return;
    }
    const double unit = std::min(cellHeight, 56.0) / 20;
    std::vector<Segment> strokes;
    for (std::size_t grid = 0; grid < scene.figure.grids.size(); ++grid) {
        scene.forEachVisibleCell(grid, [&](Cell, const Rect& rect) {
            const Point foot{rect.right() - 3.7 * unit, rect.y + 3.9 * unit};
            strokes.push_back({{foot.x - 1.2 * unit, foot.y - 1.2 * unit}, foot});
            strokes.push_back({foot, {foot.x + 2.3 * unit, foot.y - 2.5 * unit}});
        });
    }
    surface.strokeSegments(strokes, colour, std::max(0.85 * unit, scene.pixel()));
}

std::string brief(const Difference& difference, bool isMeasured) {
    if (const std::optional<Numbers>& numbers = difference.numbers) {
        const std::optional<std::int64_t> number = isMeasured ? numbers->measured : numbers->claimed;
        return number ? std::to_string(*number) : "none";
    }
    const std::span<const Owner> owners = isMeasured ? difference.measured : difference.claimed;
    if (owners.empty()) {
        return "none";
    }
    return toString(owners.first(1)) + (owners.size() > 1 ? fmt::format("+{}", owners.size() - 1) : "");
}

void drawDifferences(Surface& surface, const Scene& scene, std::span<const Difference> all) {
    const Colours& colours = scene.colours();
    std::vector<std::reference_wrapper<const Difference>> differences;
    std::ranges::copy_if(all, std::back_inserter(differences), [&](const Difference& difference) {
        return scene.view.shows(difference.where.grid) &&
               rectOf(scene.figure, scene.arrangement, difference.where).meets(scene.visible);
    });
    std::vector<Rect> rects;
    double widestEms = 0;
    for (const Difference& difference : differences) {
        rects.push_back(rectOf(scene.figure, scene.arrangement, difference.where));
        widestEms = std::max({widestEms, textWidth(brief(difference, false), 1, Font::Regular),
                              textWidth(brief(difference, true), 1, Font::Bold)});
    }
    const Size cell = scene.arrangement.cell;
    const double size = std::min({20.0, 0.9 * cell.width / widestEms, cell.height / 2.45});
    const bool isLegible = scene.isLegible(size);
    const double thin = scene.pixel();
    std::vector<Segment> strokes;
    surface.fillRects(rects, colours.wrongFill);
    for (std::size_t i = 0; i < rects.size(); ++i) {

        const auto [x, y] = rects[i].centre();
        if (!isLegible) {
            const double arm = 0.22 * cell.height;
            strokes.push_back({{x - arm, y - arm}, {x + arm, y + arm}});
            strokes.push_back({{x - arm, y + arm}, {x + arm, y - arm}});
            continue;
        }

        surface.drawText({x, baselineFor(y - 0.54 * size, size)}, brief(differences[i], false),
                         {size, colours.softInk, Font::Regular, Align::Centre});
        surface.drawText({x, baselineFor(y + 0.54 * size, size)}, brief(differences[i], true),
                         {size, colours.wrong, Font::Bold, Align::Centre});
    }
    surface.strokeSegments(strokes, colours.wrong, std::max(thin, 0.08 * cell.height));
    for (Rect& rect : rects) {
        rect = rect.grown(0.5);
    }
    surface.frameRects(rects, colours.wrong, cell.height >= 12 ? 1 : thin);
}

/// Goes through the thread's values or through the visible cells, whichever are fewer.
void addVisibleCellsOf(std::vector<Rect>& rects, const Scene& scene, std::size_t grid, std::int32_t thread) {
    const Ownership* const ownership = scene.figure.grids[grid].ownership();
    const CellWindow window = scene.visibleCells(grid);
    if (ownership == nullptr || window.empty()) {
        return;
    }
    if (ownership->valuesPerThread() > (window.end.row - window.first.row) * (window.end.col - window.first.col)) {
        scene.forEachVisibleCell(grid, [&](Cell cell, const Rect& rect) {
            if (std::ranges::binary_search(ownership->ownersOf(cell), thread, {}, &Owner::thread)) {
                rects.push_back(rect);
            }
        });
        return;
    }
    for (const std::int64_t index : ownership->indicesOf(thread)) {
        if (const std::optional<Cell> cell = ownership->cellAt(index)) {
            if (const Rect rect = rectOf(scene.figure, scene.arrangement, CellRef{grid, *cell});
                rect.meets(scene.visible)) {
                rects.push_back(rect);
            }
        }
    }
}

} // namespace

void drawEvidence(Surface& surface, const Scene& scene, const Evidence& evidence) {
    if (evidence.matches) {
        // The cells are pale in either theme.
        drawTicks(surface, scene, coloursOf(Theme::Light).of(evidence));
    } else {
        drawDifferences(surface, scene, evidence.differences);
    }
}

void drawHighlight(Surface& surface, const Scene& scene, const Selection& selection) {
    const Arrangement& arrangement = scene.arrangement;
    const auto frame = [&](const Region& region, Rgb colour, double width, double outside = 1) {
        const Rect rect = rectOf(scene.figure, arrangement, region).grown(outside);
        if (scene.view.shows(region.grid) && rect.meets(scene.visible)) {
            surface.frameRect(scene.clipped(rect), colour, width);
        }
    };
    const bool isOfElement = followsElement(scene.figure, selection);
    if (selection.thread && arrangement.cellPx() >= 4 && !isOfElement) {
        std::vector<Rect> rects;
        for (std::size_t grid = 0; grid < scene.figure.grids.size(); ++grid) {
            addVisibleCellsOf(rects, scene, grid, *selection.thread);
        }
        surface.frameRects(rects, scene.colours().ink,
                           std::max(std::min(arrangement.cell.height / 8, 1.0), scene.pixel()));
    }
    if (selection.cell) {
        const bool isThin = scene.figure.style.hasDenseLinks;
        for (const Region& region : inputsOf(scene.figure, *selection.cell)) {
            frame(region, scene.colours().accent, 2);
        }
        std::vector<CellRef> linked = cellsLinkedTo(scene.figure, *selection.cell);
        linked.resize(std::min(linked.size(), maxLinksShown));
        for (const CellRef& ref : linked) {
            frame({ref.grid, ref.cell, ref.cell}, scene.colours().accent, isThin ? 2 : 3,
                  isOfElement && !isThin ? 4 : 1);
        }
        frame({selection.cell->grid, selection.cell->cell, selection.cell->cell}, scene.colours().ink, 3,
              isOfElement && !isThin ? 4 : 2);
    }
}

} // namespace warplens
