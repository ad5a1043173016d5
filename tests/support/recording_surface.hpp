#pragma once

#include "core/figure/drawing/scene.hpp"

#include <string>
#include <utility>
#include <vector>

namespace warplens {

/// Fitted to a room, as the canvas does it, or with cells of some height there.
[[nodiscard]] inline Arrangement arranged(const Figure& figure, const View& view, Size room,
                                          std::optional<double> cellHeight = {}) {
    return arrange(figure, view, fitFigure(figure, view, {room}), cellHeight);
}

class RecordingSurface final : public Surface {
public:
    void fillRects(std::span<const Rect> rects, Rgb colour) override {
        shapes += rects.size();
        for (const Rect& rect : rects) {
            fills.emplace_back(rect, colour);
        }
    }
    void strokeSegments(std::span<const Segment> segments, Rgb /*colour*/, double /*width*/) override {
        shapes += segments.size();
    }
    void fillRaster(const Raster& raster) override {
        shapes += raster.swatches.size();
        rasters.push_back(raster);
    }
    void drawText(Point baseline, std::string_view text, const TextStyle& style) override {
        smallestText = text.empty() ? smallestText : std::min(smallestText, style.size);
        texts.emplace_back(baseline, text);
    }

    [[nodiscard]] std::string textIn(const Rect& rect) const {
        std::string found;
        for (const auto& [baseline, text] : texts) {
            found += rect.contains(baseline) ? text : "";
        }
        return found;
    }

    [[nodiscard]] Rgb fillAt(Point point) const {
        for (const Raster& raster : rasters) {
            if (const Rect& area = raster.area; area.contains(point)) {
                const auto x =
                    static_cast<std::int64_t>((point.x - area.x) / area.width * static_cast<double>(raster.width));
                const auto y =
                    static_cast<std::int64_t>((point.y - area.y) / area.height * static_cast<double>(raster.height));
                return raster.colours[raster.swatches[y * raster.width + x]];
            }
        }
        return 0;
    }

    /// All of the figure, or the part that is `visible`.
    void record(const Figure& figure, const View& view, const Arrangement& arrangement,
                std::optional<Rect> visible = {}) {
        SampleCache samples;
        drawFigure(*this, {figure, view, arrangement, samples, visible.value_or(arrangement.bounds)});
    }

    std::vector<Raster> rasters;
    std::vector<std::pair<Rect, Rgb>> fills;
    std::size_t shapes = 0;
    double smallestText = 1e9;
    std::vector<std::pair<Point, std::string>> texts;
};

} // namespace warplens
