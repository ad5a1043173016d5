#pragma once

#include "core/figure/drawing/colouring.hpp"

#include <string>
#include <vector>

namespace warplens {

/// Text and the chips of a legend, laid out.
struct Header {
    struct Line {
        Point baseline;
        std::string text;
        TextStyle style;
    };
    struct Chip {
        Rect rect;
        LegendEntry entry;
    };

    std::vector<Line> lines;
    std::vector<Chip> chips;
    Rect area;

    void moveBy(Point travel);
};

/// What the title and the subtitle need.
[[nodiscard]] double minHeaderWidthOf(const Figure& figure);

/// A figure's title, legend and verdict, from the origin. Wraps to `width`; the result is wider only if the title or a
/// row of the legend needs more.
[[nodiscard]] Header layOutHeader(const Figure& figure, const View& view, const Legend& legend, double width);

/// The legend alone.
[[nodiscard]] Header layOutLegend(const View& view, const Legend& legend, double width);

void drawHeader(Surface& surface, const Header& header);

} // namespace warplens
