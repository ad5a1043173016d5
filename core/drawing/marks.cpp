#include "core/drawing/marks.hpp"

#include "core/drawing/cells.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

void drawTicks(Surface& surface, const Scene& scene, Rgb colour) {
    const double cellHeight = scene.arrangement.cell.height;
    if (cellHeight * scene.pixelsPerUnit < 16) {
        return;
    }
    const double unit = std::min(cellHeight, 56.0) / 20;
    std::vector<Segment> strokes;
    for (std::size_t grid = 0; grid < scene.figure.grids.size(); ++grid) {
        forEachVisibleCell(scene, grid, [&](const CellRef&, const Rect& rect) {
            const Point foot{rect.right() - 3.7 * unit, rect.y + 3.9 * unit};
            strokes.push_back({{foot.x - 1.2 * unit, foot.y - 1.2 * unit}, foot});
            strokes.push_back({foot, {foot.x + 2.3 * unit, foot.y - 2.5 * unit}});
        });
    }
    surface.strokeSegments(strokes, colour, std::max(0.85 * unit, 1 / scene.pixelsPerUnit));
}

std::string brief(std::span<const Owner> owners) {
    if (owners.empty()) {
        return "none";
    }
    return toString(owners.first(1)) + (owners.size() > 1 ? fmt::format("+{}", owners.size() - 1) : "");
}

void drawDifferences(Surface& surface, const Scene& scene, std::span<const Difference> differences) {
    std::vector<Rect> rects;
    double widestEms = 0;
    for (const Difference& difference : differences) {
        rects.push_back(rectOf(scene.figure, scene.arrangement, difference.where));
        widestEms = std::max({widestEms, textWidth(brief(difference.claimed), 1, Font::Regular),
                              textWidth(brief(difference.measured), 1, Font::Bold)});
    }
    const Size cell = scene.arrangement.cell;
    const double size = std::min({20.0, 0.9 * cell.width / widestEms, cell.height / 2.45});
    const bool isLegible = size * scene.pixelsPerUnit >= smallestLegiblePx;
    const double thin = 1 / scene.pixelsPerUnit;
    std::vector<Segment> strokes;
    surface.fillRects(rects, colours::wrongFill);
    for (std::size_t i = 0; i < rects.size(); ++i) {
        if (!rects[i].meets(scene.visible)) {
            continue;
        }
        const auto [x, y] = rects[i].centre();
        if (!isLegible) {
            const double arm = 0.22 * cell.height;
            strokes.push_back({{x - arm, y - arm}, {x + arm, y + arm}});
            strokes.push_back({{x - arm, y + arm}, {x + arm, y - arm}});
            continue;
        }

        surface.drawText({x, baselineFor(y - 0.54 * size, size)}, brief(differences[i].claimed),
                         {size, colours::softInk, Font::Regular, Align::Centre});
        surface.drawText({x, baselineFor(y + 0.54 * size, size)}, brief(differences[i].measured),
                         {size, colours::wrong, Font::Bold, Align::Centre});
    }
    surface.strokeSegments(strokes, colours::wrong, std::max(thin, 0.08 * cell.height));
    for (Rect& rect : rects) {
        rect = rect.grown(0.5);
    }
    surface.frameRects(rects, colours::wrong, cell.height >= 12 ? 1 : thin);
}

} // namespace

void drawEvidence(Surface& surface, const Scene& scene, const Evidence& evidence) {
    if (evidence.matches) {
        drawTicks(surface, scene, colourOf(evidence));
    } else {
        drawDifferences(surface, scene, evidence.differences);
    }
}

} // namespace warplens
