#pragma once

#include "core/figure/drawing/surface.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace warplens {

/// A character as it is drawn.
struct GlyphBitmap {
    int left = 0; ///< From the pen.
    int top = 0;
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> coverage; ///< By rows.
};

/// The compiled-in fonts, drawn by FreeType as Qt would draw them. Before its first character Qt reads the whole
/// system's font configuration, which takes longer than drawing a figure. Only one thread at a time may use this.
class FontOutlines {
public:
    FontOutlines();
    FontOutlines(const FontOutlines&) = delete;
    FontOutlines& operator=(const FontOutlines&) = delete;
    ~FontOutlines();

    // Both return nothing for a character that the font lacks.
    [[nodiscard]] std::optional<double> advance(Font font, int sizePx, char32_t code);
    /// `shift` is the share of a pixel by which the pen stands to the right.
    [[nodiscard]] std::optional<GlyphBitmap> bitmap(Font font, int sizePx, char32_t code, double shift);

private:
    struct FreeType;

    std::unique_ptr<FreeType> m_freeType;
};

} // namespace warplens
