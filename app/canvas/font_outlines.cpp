#include "app/canvas/font_outlines.hpp"

#include "app/widgets/fonts.hpp"

#include <QResource>

#include <ft2build.h>
#include FT_FONT_FORMATS_H
#include FT_FREETYPE_H
#include FT_MODULE_H
#include FT_OUTLINE_H

#include <array>
#include <cmath>
#include <new>
#include <string_view>

namespace warplens {
namespace {

constexpr double unitsPerPixel = 64;

/// The darkened stems of CFF fonts are meant to be blended in linear light. This does that for dark text on light,
/// which is what most labels are.
std::uint8_t correctedForGamma(std::uint8_t coverage) {
    static const std::array<std::uint8_t, 256> table = [] {
        constexpr double gamma = 1.7;
        std::array<std::uint8_t, 256> all{};
        for (int i = 0; i < 256; ++i) {
            all[i] = static_cast<std::uint8_t>(std::lround(255 * (1 - std::pow(1 - i / 255.0, 1 / gamma))));
        }
        return all;
    }();
    return table[coverage];
}

} // namespace

struct FontOutlines::FreeType {
    /// Returns the font with this character in its slot, or null.
    [[nodiscard]] FT_Face loaded(Font font, int sizePx, char32_t code);

    FT_Library library = nullptr; ///< It owns the faces.
    std::array<FT_Face, 3> faces{};
};

FontOutlines::FontOutlines() : m_freeType(std::make_unique<FreeType>()) {
    if (FT_Init_FreeType(&m_freeType->library) != 0) {
        throw std::bad_alloc();
    }
    const FT_Bool isOff = 0;
    FT_Property_Set(m_freeType->library, "cff", "no-stem-darkening", &isOff);
}

FontOutlines::~FontOutlines() {
    FT_Done_FreeType(m_freeType->library);
}

FT_Face FontOutlines::FreeType::loaded(Font font, int sizePx, char32_t code) {
    FT_Face& face = faces[static_cast<std::size_t>(font)];
    if (face == nullptr) {
        const QResource file(resourceOf(font));
        if (FT_New_Memory_Face(library, file.data(), file.size(), 0, &face) != 0) {
            return nullptr;
        }
    }
    const FT_UInt glyph = FT_Get_Char_Index(face, code);
    const bool isLoaded = glyph != 0 &&
                          (face->size->metrics.y_ppem == sizePx || FT_Set_Pixel_Sizes(face, 0, sizePx) == 0) &&
                          FT_Load_Glyph(face, glyph, FT_LOAD_TARGET_LIGHT | FT_LOAD_NO_BITMAP) == 0;
    return isLoaded ? face : nullptr;
}

std::optional<double> FontOutlines::advance(Font font, int sizePx, char32_t code) {
    const FT_FaceRec* const face = m_freeType->loaded(font, sizePx, code);
    if (face == nullptr) {
        return std::nullopt;
    }
    return static_cast<double>(face->glyph->linearHoriAdvance >> 10) / unitsPerPixel;
}

std::optional<GlyphBitmap> FontOutlines::bitmap(Font font, int sizePx, char32_t code, double shift) {
    FT_FaceRec* const face = m_freeType->loaded(font, sizePx, code);
    if (face == nullptr) {
        return std::nullopt;
    }
    FT_GlyphSlotRec& slot = *face->glyph;
    FT_Outline_Translate(&slot.outline, std::lround(shift * unitsPerPixel), 0);
    if (FT_Render_Glyph(&slot, FT_RENDER_MODE_LIGHT) != 0) {
        return std::nullopt;
    }
    GlyphBitmap drawn{slot.bitmap_left, -slot.bitmap_top, static_cast<int>(slot.bitmap.width),
                      static_cast<int>(slot.bitmap.rows)};
    const bool isDarkened = std::string_view(FT_Get_Font_Format(face)) == "CFF";
    drawn.coverage.reserve(std::size_t{slot.bitmap.width} * slot.bitmap.rows);
    for (int y = 0; y < drawn.height; ++y) {
        for (int x = 0; x < drawn.width; ++x) {
            const std::uint8_t coverage = slot.bitmap.buffer[y * slot.bitmap.pitch + x];
            drawn.coverage.push_back(isDarkened ? correctedForGamma(coverage) : coverage);
        }
    }
    return drawn;
}

} // namespace warplens
