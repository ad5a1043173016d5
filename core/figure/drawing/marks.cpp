#include "core/figure/drawing/marks.hpp"

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

constexpr std::size_t maxLinksShown = 2048;

constexpr double minMarkedPx = 4;
constexpr std::int64_t maxEnlargedCells = 1 << 16;

/// In the lower right corner of each cell, where the label leaves room.
void drawTicks(Surface& surface, const Scene& scene, std::size_t grid, Rgb colour) {
    const GridLook& look = scene.arrangement.looks[grid];
    const double side = std::min({look.cell.height / 4, look.labels.freeBelow, 13.0});
    if (side * scene.arrangement.magnification < 3.5 || scene.figure.grids[grid].isCompanion) {
        return;
    }
    const double unit = side / 4.8;
    std::vector<Segment> strokes;
    scene.forEachVisibleCell(grid, [&](Cell, const Rect& rect) {
        const Point foot{rect.right() - 3.4 * unit, rect.bottom() - 1.6 * unit};
        strokes.push_back({{foot.x - 1.1 * unit, foot.y - 1.1 * unit}, foot});
        strokes.push_back({foot, {foot.x + 2.1 * unit, foot.y - 2.5 * unit}});
    });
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
    return toString(owners.first(1)) + (owners.size() > 1 ? ",…" : "");
}

void drawDifferences(Surface& surface, const Scene& scene, std::size_t grid, std::span<const Difference> all) {
    const Colours& colours = scene.colours();
    std::vector<std::reference_wrapper<const Difference>> differences;
    std::ranges::copy_if(all, std::back_inserter(differences), [&](const Difference& difference) {
        return difference.where.grid == grid &&
               rectOf(scene.figure, scene.arrangement, difference.where).meets(scene.visible);
    });
    std::vector<Rect> rects;
    double widestEms = 1;
    for (const Difference& difference : differences) {
        rects.push_back(rectOf(scene.figure, scene.arrangement, difference.where));
        widestEms = std::max({widestEms, textWidth(brief(difference, false), 1, Font::Regular),
                              textWidth(brief(difference, true), 1, Font::Bold)});
    }
    const Size cell = scene.arrangement.looks[grid].cell;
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

/// `rect`, grown about its middle until it can be seen.
Rect enlarged(const Scene& scene, const Rect& rect) {
    const double least = minMarkedPx / std::min(1.0, scene.arrangement.magnification);
    const Size size{std::max(rect.width, least), std::max(rect.height, least)};
    return {rect.centre().x - size.width / 2, rect.centre().y - size.height / 2, size.width, size.height};
}

void markThread(Surface& surface, const Scene& scene, std::size_t grid, std::int32_t thread, bool isSelected) {
    const Ownership* const ownership = scene.figure.grids[grid].ownership();
    const bool isTiny = scene.arrangement.looks[grid].labels.rank == 0 && scene.arrangement.cellPx(grid) < minLegiblePx;
    // The cells of a thread that has so many show without being enlarged.
    if (ownership == nullptr || (scene.arrangement.cellPx(grid) < minMarkedPx &&
                                 (!isSelected || ownership->valuesPerThread() > maxEnlargedCells))) {
        return;
    }
    std::vector<Rect> rects;
    addVisibleCellsOf(rects, scene, grid, thread);
    if (isTiny && isSelected) {
        std::ranges::transform(rects, rects.begin(), [&](const Rect& rect) { return enlarged(scene, rect); });
        surface.fillRects(rects, scene.colours().accent);
    } else {
        const double height = scene.arrangement.looks[grid].cell.height;
        surface.frameRects(rects, scene.colours().ink, std::max(std::min(height / 8, 1.0), scene.pixel()));
    }
}

/// Around labelled cells the frame lies on their border, and is as thin as the labels need.
void markRegion(Surface& surface, const Scene& scene, const Region& region, Rgb colour, double width) {
    if (!scene.arrangement.shows(region.grid)) {
        return;
    }
    const GridLook& look = scene.arrangement.looks[region.grid];
    const Rect rect = rectOf(scene.figure, scene.arrangement, region);
    if (!rect.grown(8).meets(scene.visible)) {
        return;
    }
    if (look.labels.rank > 0) {
        const double spare = std::min(look.cell.width - 0.9 * look.labels.widthEms * look.labels.size,
                                      look.cell.height - (look.labels.heightEms - 0.5) * look.labels.size);
        const double half = std::clamp(std::floor(spare / 2), 1.0, std::ceil(width / 2));
        surface.frameRect(scene.clipped(rect.grown(half)), colour, 2 * half);
        return;
    }
    if (region.first == region.last && scene.arrangement.cellPx(region.grid) < minLegiblePx) {
        surface.fillRect(scene.clipped(enlarged(scene, rect)), scene.colours().accent);
    }
    surface.frameRect(scene.clipped(enlarged(scene, rect).grown(2)), colour, 2);
}

} // namespace

void drawEvidence(Surface& surface, const Scene& scene, const Evidence& evidence) {
    for (std::size_t grid = 0; grid < scene.figure.grids.size(); ++grid) {
        if (scene.arrangement.shows(grid) && evidence.matches) {
            // The cells are pale in either theme.
            drawTicks(surface, scene, grid, coloursOf(Theme::Light).of(evidence));
        } else if (scene.arrangement.shows(grid)) {
            drawDifferences(surface, scene, grid, evidence.differences);
        }
    }
}

void drawHighlight(Surface& surface, const Scene& scene, const Selection& selection) {
    for (std::size_t grid = 0; selection.thread && grid < scene.figure.grids.size(); ++grid) {
        if (!followsElement(scene.figure, selection)) {
            markThread(surface, scene, grid, *selection.thread, selection == scene.view.selection);
        }
    }
    if (!selection.cell) {
        return;
    }
    for (const Region& region : inputsOf(scene.figure, *selection.cell)) {
        markRegion(surface, scene, region, scene.colours().accent, 2);
    }
    std::vector<CellRef> linked = cellsLinkedTo(scene.figure, *selection.cell);
    linked.resize(std::min(linked.size(), maxLinksShown));
    for (const CellRef& ref : linked) {
        // Among the cells of the selected thread, which are filled, only ink stands out.
        markRegion(surface, scene, {ref.grid, ref.cell, ref.cell},
                   selection.thread && !scene.figure.guide ? scene.colours().ink : scene.colours().accent,
                   scene.figure.style.hasDenseLinks ? 2 : 4);
    }
    markRegion(surface, scene, {selection.cell->grid, selection.cell->cell, selection.cell->cell}, scene.colours().ink,
               4);
}

} // namespace warplens
