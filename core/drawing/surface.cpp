#include "core/drawing/surface.hpp"

#include "core/base/text.hpp"

#include <map>

namespace warplens {

void Surface::fillRaster(const Rect& area, const Raster& raster) {
    const double stepX = area.width / static_cast<double>(raster.width);
    const double stepY = area.height / static_cast<double>(raster.height);
    std::map<Rgb, std::vector<Rect>> byColour;
    for (std::int64_t y = 0; y < raster.height; ++y) {
        const auto row = std::span(raster.colours).subspan(y * raster.width, raster.width);
        for (std::size_t first = 0, end = 0; first < row.size(); first = end) {
            while (end < row.size() && row[end] == row[first]) {
                ++end;
            }
            byColour[row[first]].push_back({area.x + static_cast<double>(first) * stepX,
                                            area.y + static_cast<double>(y) * stepY,
                                            static_cast<double>(end - first) * stepX, stepY});
        }
    }
    for (const auto& [colour, rects] : byColour) {
        fillRects(rects, colour);
    }
}

void Surface::frameRects(std::span<const Rect> rects, Rgb colour, double width) {
    std::vector<Rect> sides;
    sides.reserve(4 * rects.size());
    for (const Rect& rect : rects) {
        sides.push_back({rect.x, rect.y, rect.width, width});
        sides.push_back({rect.x, rect.bottom() - width, rect.width, width});
        sides.push_back({rect.x, rect.y, width, rect.height});
        sides.push_back({rect.right() - width, rect.y, width, rect.height});
    }
    fillRects(sides, colour);
}

double textWidth(std::string_view text, double size, Font font) {
    if (font == Font::Mono) {
        return 0.605 * size * static_cast<double>(characterCount(text));
    }
    double ems = 0;
    for (const char letter : text) {
        const auto isOneOf = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
        if (isOneOf(" .,:;iljI")) {
            ems += 0.29;
        } else if (isOneOf("()ftr")) {
            ems += 0.38;
        } else if (isOneOf("mwMW")) {
            ems += 0.9;
        } else if (letter >= '_' && letter <= 'z') {
            ems += 0.58;
        } else if (!isContinuationByte(letter)) {
            ems += 0.64;
        }
    }
    return ems * size * (font == Font::Bold ? 1.03 : 1);
}

} // namespace warplens
