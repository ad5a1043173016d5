#pragma once

#include "core/figure/drawing/colouring.hpp"

#include <string>
#include <vector>

namespace warplens {

/// Text and the chips of a legend, laid out.
struct Header {
    static constexpr double lineHeight = 18;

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

struct HeaderParts {
    bool hasTitle = true;
    bool hasLegend = true; ///< With the notes and the verdict.
};

/// A figure's title, legend and verdict, from the origin. They follow each other on as few lines as `width` allows.
[[nodiscard]] Header layOutHeader(const Figure& figure, const View& view, const Legend& legend, HeaderParts parts,
                                  double width);

/// The legend alone.
[[nodiscard]] Header layOutLegend(const View& view, const Legend& legend, double width);

/// One muted paragraph.
[[nodiscard]] Header layOutNote(const View& view, std::string_view text, double width);

void drawHeader(Surface& surface, const Header& header);

} // namespace warplens
