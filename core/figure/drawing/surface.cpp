#include "core/figure/drawing/surface.hpp"

#include "core/base/text.hpp"

namespace warplens {

namespace {

constexpr auto emsOfByte = [] {
    std::array<double, 256> ems{};
    for (std::size_t byte = 0; byte < ems.size(); ++byte) {
        ems[byte] = byte >= '_' && byte <= 'z' ? 0.58 : 0.64;
        ems[byte] = isContinuationByte(static_cast<char>(byte)) ? 0 : ems[byte];
    }
    for (const auto& [letters, width] :
         {std::pair(" .,:;iljI", 0.29), std::pair("()[]ftr", 0.38), std::pair("mwMW", 0.9)}) {
        for (const char letter : std::string_view(letters)) {
            ems[static_cast<unsigned char>(letter)] = width;
        }
    }
    return ems;
}();

} // namespace

std::vector<Rgb> Raster::pixels() const {
    std::vector<Rgb> all(swatches.size());
    std::ranges::transform(swatches, all.begin(), [&](Swatch swatch) { return colours[swatch]; });
    return all;
}

void Surface::drawRulings(const Rect& area, std::span<const Ruling> rulings) {
    for (const Ruling& ruling : rulings) {
        std::vector<Rect> lines;
        lines.reserve(ruling.xs.size() + ruling.ys.size());
        for (const double x : ruling.xs) {
            lines.push_back({x - ruling.width / 2, area.y, ruling.width, area.height});
        }
        for (const double y : ruling.ys) {
            lines.push_back({area.x, y - ruling.width / 2, area.width, ruling.width});
        }
        fillRects(lines, ruling.colour);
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
        ems += emsOfByte[static_cast<unsigned char>(letter)];
    }
    return ems * size * (font == Font::Bold ? 1.03 : 1);
}

std::string fittedText(std::string text, double size, Font font, double width) {
    if (textWidth(text, size, font) <= width) {
        return text;
    }
    double excess = textWidth(text, size, font) + textWidth("…", size, font) - width;
    while (!text.empty() && excess > 0) {
        std::size_t last = text.size() - 1;
        while (last > 0 && isContinuationByte(text[last])) {
            --last;
        }
        excess -= textWidth(std::string_view(text).substr(last), size, font);
        text.resize(last);
    }
    return text.empty() ? text : text + "…";
}

} // namespace warplens
