#pragma once

#include "core/figure/drawing/surface.hpp"

#include <QFont>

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

/// One font at one size. Qt draws each character once; shaping thousands of labels on every frame would take it 30 ms.
class Face {
public:
    /// A pen can stand at so many places within a pixel.
    static constexpr int phases = 4;

    struct Glyph {
        char32_t code = 0;
        double advance = 0;
        std::array<std::unique_ptr<Mask>, phases> masks;
    };

    Face(Font font, int sizePx);

    [[nodiscard]] Glyph& glyph(char32_t code) {
        return code < m_ascii.size() && m_ascii[code].code != 0 ? m_ascii[code] : load(code);
    }
    [[nodiscard]] const Mask& mask(Glyph& glyph, int phase) const {
        return glyph.masks[phase] ? *glyph.masks[phase] : render(glyph, phase);
    }

private:
    Glyph& load(char32_t code);
    const Mask& render(Glyph& glyph, int phase) const;

    QFont m_font;
    std::array<Glyph, 128> m_ascii;
    std::map<char32_t, Glyph> m_others;
};

/// Needs a QGuiApplication.
class Faces {
public:
    [[nodiscard]] Face& face(Font font, int sizePx);

private:
    std::array<std::vector<std::unique_ptr<Face>>, 3> m_faces; ///< By font, then by size.
};

} // namespace warplens
