#pragma once

#include "core/drawing/palette.hpp"
#include "core/drawing/surface.hpp"
#include "core/figure/figure.hpp"

#include <string>
#include <vector>

namespace warplens {

/// A figure's title, verdict and legend, laid out from the origin.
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
    Size size;
};

/// Wraps to `width`. The result is wider only if the title or a row of the legend needs more.
[[nodiscard]] Header layOutHeader(const Figure& figure, const View& view, ColourBy colourBy, double width);

void drawHeader(Surface& surface, const Header& header, Point origin);

} // namespace warplens
