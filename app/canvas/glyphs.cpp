#include "app/canvas/glyphs.hpp"

#include "app/widgets/fonts.hpp"

#include <QFontMetricsF>
#include <QImage>
#include <QPainter>

namespace warplens {
namespace {

QFont withSystemFallback(Font font, int sizePx) {
    QFont any = embeddedFont(font, sizePx);
    any.setStyleStrategy(static_cast<QFont::StyleStrategy>(any.styleStrategy() | QFont::NoSubpixelAntialias));
    return any;
}

GlyphBitmap drawnByQt(const QFont& font, char32_t code, double shift) {
    const int em = font.pixelSize() + 2;
    const QPoint pen(em / 2, 3 * em / 2);
    QImage image(2 * em, 2 * em, QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter painter(&image);
    painter.setFont(font);
    painter.setPen(Qt::black);
    painter.drawText(pen + QPointF(shift, 0), QString::fromUcs4(&code, 1));
    painter.end();

    GlyphBitmap drawn{-pen.x(), -pen.y(), image.width(), image.height()};
    for (int y = 0; y < drawn.height; ++y) {
        for (int x = 0; x < drawn.width; ++x) {
            drawn.coverage.push_back(static_cast<std::uint8_t>(255 - qGreen(image.pixel(x, y))));
        }
    }
    return drawn;
}

Mask maskOf(const GlyphBitmap& drawn) {
    Mask mask{drawn.left, drawn.top, (drawn.width + 3) / 4 * 4, drawn.height};
    mask.coverage.resize(std::size_t{2} * mask.width * mask.height);
    for (int y = 0; y < drawn.height; ++y) {
        for (int x = 0; x < drawn.width; ++x) {
            const int coverage = drawn.coverage[y * drawn.width + x];
            const std::size_t at = std::size_t{2} * (y * mask.width + x);
            mask.coverage[at] = mask.coverage[at + 1] = static_cast<std::uint16_t>(coverage + coverage / 128);
        }
    }
    return mask;
}

} // namespace

Face::Glyph& Face::load(char32_t code) {
    Glyph& glyph = code < m_ascii.size() ? m_ascii[code] : m_others[code];
    if (glyph.code == 0) {
        glyph.code = code;
        const std::optional<double> own = m_outlines.advance(m_font, m_sizePx, code);
        glyph.advance =
            own ? *own
                : QFontMetricsF(withSystemFallback(m_font, m_sizePx)).horizontalAdvance(QString::fromUcs4(&code, 1));
    }
    return glyph;
}

const Mask& Face::render(Glyph& glyph, int phase) const {
    const double shift = static_cast<double>(phase) / phases;
    const std::optional<GlyphBitmap> own = m_outlines.bitmap(m_font, m_sizePx, glyph.code, shift);
    glyph.masks[phase] = std::make_unique<Mask>(
        own ? maskOf(*own) : maskOf(drawnByQt(withSystemFallback(m_font, m_sizePx), glyph.code, shift)));
    return *glyph.masks[phase];
}

Face& Faces::face(Font font, int sizePx) {
    std::vector<std::unique_ptr<Face>>& bySize = m_faces[static_cast<std::size_t>(font)];
    if (sizePx >= std::ssize(bySize)) {
        bySize.resize(sizePx + 1);
    }
    if (!bySize[sizePx]) {
        bySize[sizePx] = std::make_unique<Face>(m_outlines, font, sizePx);
    }
    return *bySize[sizePx];
}

} // namespace warplens
