#include "core/figure/drawing/arrows.hpp"

#include "core/figure/model/guide.hpp"

#include <cmath>

namespace warplens {
namespace {

constexpr std::size_t maxArrows = 128;

/// The part of `segment` within `bounds`, since a surface must not see huge coordinates.
std::optional<Segment> clipped(Segment segment, const Rect& bounds) {
    const Point travel{segment.to.x - segment.from.x, segment.to.y - segment.from.y};
    double enter = 0;
    double leave = 1;
    for (const auto& [start, step, low, high] : {std::array{segment.from.x, travel.x, bounds.x, bounds.right()},
                                                 std::array{segment.from.y, travel.y, bounds.y, bounds.bottom()}}) {
        const double slope = step == 0 ? 1e-12 : step;
        enter = std::max(enter, std::min((low - start) / slope, (high - start) / slope));
        leave = std::min(leave, std::max((low - start) / slope, (high - start) / slope));
    }
    const auto at = [&](double share) {
        return Point{segment.from.x + share * travel.x, segment.from.y + share * travel.y};
    };
    return enter < leave ? std::optional(Segment{at(enter), at(leave)}) : std::nullopt;
}

/// Where the way from the middle of `rect` to `goal` has cleared the label.
Point leaving(const Rect& rect, Point goal, double share) {
    const auto [x, y] = rect.centre();
    const double scale =
        std::min(1.0, share / std::max({std::abs(goal.x - x) / rect.width, std::abs(goal.y - y) / rect.height, 1e-9}));
    return {x + scale * (goal.x - x), y + scale * (goal.y - y)};
}

/// It is bent, so that the arrows along one row stay apart.
void addArrow(std::vector<Segment>& strokes, const Scene& scene, const Arrow& arrow, double share) {
    constexpr int pieces = 32;
    const Rect source = rectOf(scene.figure, scene.arrangement, arrow.from);
    const Rect target = rectOf(scene.figure, scene.arrangement, arrow.to);
    const Point travel{target.x - source.x, target.y - source.y};
    const bool isInLine =
        arrow.from.grid == arrow.to.grid &&
        (arrow.from.cell.row == arrow.to.cell.row ||
         (arrow.from.cell.col == arrow.to.cell.col && std::abs(arrow.from.cell.row - arrow.to.cell.row) > 2));
    const double bend = (isInLine ? 0.4 : 0.06) * (travel.x < 0 ? -1 : 1);
    const Point control{source.centre().x + travel.x / 2 + bend * travel.y,
                        source.centre().y + travel.y / 2 - bend * travel.x};
    const Point first = leaving(source, control, share);
    const Point last = leaving(target, control, share);
    const auto add = [&](Point from, Point to) {
        if (const std::optional<Segment> inView = clipped({from, to}, scene.visible.grown(8))) {
            strokes.push_back(*inView);
        }
    };
    const auto along = [&](int piece) {
        const double t = static_cast<double>(piece) / pieces;
        return Point{std::lerp(std::lerp(first.x, control.x, t), std::lerp(control.x, last.x, t), t),
                     std::lerp(std::lerp(first.y, control.y, t), std::lerp(control.y, last.y, t), t)};
    };
    for (int piece = 0; piece < pieces; ++piece) {
        add(along(piece), along(piece + 1));
    }
    const double back = std::atan2(control.y - last.y, control.x - last.x);
    for (const double side : {-0.42, 0.42}) {
        add(last, {last.x + 7 * std::cos(back + side), last.y + 7 * std::sin(back + side)});
    }
}

} // namespace

void drawArrows(Surface& surface, const Scene& scene) {
    const Figure& figure = scene.figure;
    std::vector<Arrow> arrows = figure.arrows;
    if (figure.guide && arrows.empty()) {
        arrows = figure.guide->arrowsOf(figure, scene.hovered);
        arrows = arrows.empty() ? figure.guide->arrowsOf(figure, scene.view.selection) : arrows;
        arrows.resize(std::min(arrows.size(), maxArrows));
    }
    std::vector<Segment> strokes;
    for (const Arrow& arrow : arrows) {
        if (arrow.from != arrow.to && scene.arrangement.shows(arrow.from.grid) &&
            scene.arrangement.shows(arrow.to.grid)) {
            addArrow(strokes, scene, arrow, figure.arrows.empty() ? 0.34 : 0.52);
        }
    }
    if (!strokes.empty()) {
        surface.strokeSegments(strokes, scene.colours().accent, arrows.size() > 24 ? 0.8 : 1.5);
    }
}

} // namespace warplens
