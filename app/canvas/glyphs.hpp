#pragma once

#include "app/canvas/font_outlines.hpp"

#include <array>
#include <map>
#include <memory>
#include <vector>

namespace warplens {

/// A character's coverage, from 0 to 256.
struct Mask {
    int left = 0; ///< From the pen.
    int top = 0;
    int width = 0; ///< A multiple of 4.
    int height = 0;
    std::vector<std::uint16_t> coverage; ///< Twice for each pixel, as blending takes two channels at a time.
};

/// One font at one size. Each character is drawn once; shaping thousands of labels on every frame would take Qt 30 ms.
/// Qt draws only a character that the font lacks, from the fonts of the system.
class Face {
public:
    /// A pen can stand at so many places within a pixel.
    static constexpr int phases = 4;

    struct Glyph {
        char32_t code = 0;
        double advance = 0;
        std::array<std::unique_ptr<Mask>, phases> masks;
    };

    Face(FontOutlines& outlines, Font font, int sizePx) : m_outlines(outlines), m_font(font), m_sizePx(sizePx) {}

    [[nodiscard]] Glyph& glyph(char32_t code) {
        return code < m_ascii.size() && m_ascii[code].code != 0 ? m_ascii[code] : load(code);
    }
    [[nodiscard]] const Mask& mask(Glyph& glyph, int phase) const {
        return glyph.masks[phase] ? *glyph.masks[phase] : render(glyph, phase);
    }

private:
    Glyph& load(char32_t code);
    const Mask& render(Glyph& glyph, int phase) const;

    FontOutlines& m_outlines;
    Font m_font;
    int m_sizePx;
    std::array<Glyph, 128> m_ascii;
    std::map<char32_t, Glyph> m_others;
};

/// Needs a QGuiApplication.
class Faces {
public:
    [[nodiscard]] Face& face(Font font, int sizePx);

private:
    FontOutlines m_outlines;
    std::array<std::vector<std::unique_ptr<Face>>, 3> m_faces; ///< By font, then by size.
};

} // namespace warplens
