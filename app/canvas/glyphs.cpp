#include "app/canvas/glyphs.hpp"

#include "app/widgets/fonts.hpp"

#include <QFontMetricsF>
#include <QImage>
#include <QPainter>

namespace warplens {

Face::Face(Font font, int sizePx) : m_font(embeddedFont(font, sizePx)) {
    m_font.setStyleStrategy(static_cast<QFont::StyleStrategy>(m_font.styleStrategy() | QFont::NoSubpixelAntialias));
}

Face::Glyph& Face::load(char32_t code) {
    Glyph& glyph = code < m_ascii.size() ? m_ascii[code] : m_others[code];
    if (glyph.code == 0) {
        glyph.code = code;
        glyph.advance = QFontMetricsF(m_font).horizontalAdvance(QString::fromUcs4(&code, 1));
    }
    return glyph;
}

const Mask& Face::render(Glyph& glyph, int phase) const {
    const int em = m_font.pixelSize() + 2;
    const QPoint pen(em / 2, 3 * em / 2);
    QImage image(2 * em, 2 * em, QImage::Format_RGB32);
    image.fill(Qt::white); // Qt corrects for gamma, and dark on light is what most labels are.
    QPainter painter(&image);
    painter.setFont(m_font);
    painter.setPen(Qt::black);
    painter.drawText(pen + QPointF(static_cast<double>(phase) / phases, 0), QString::fromUcs4(&glyph.code, 1));
    painter.end();

    const auto* const pixels = reinterpret_cast<const QRgb*>(image.constBits());
    const int width = image.width();
    const auto coverageAt = [&](int x, int y) { return x < width ? 255 - qGreen(pixels[y * width + x]) : 0; };
    QRect inked;
    for (int y = 0; y < 2 * em; ++y) {
        int first = 0;
        int end = width;
        while (first < end && coverageAt(first, y) == 0) {
            ++first;
        }
        while (first < end && coverageAt(end - 1, y) == 0) {
            --end;
        }
        inked |= first < end ? QRect(first, y, end - first, 1) : QRect();
    }
    Mask mask{inked.x() - pen.x(), inked.y() - pen.y(), (inked.width() + 3) / 4 * 4, inked.height()};
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            const int coverage = coverageAt(inked.x() + x, inked.y() + y);
            mask.coverage.insert(mask.coverage.end(), 2, static_cast<std::uint16_t>(coverage + coverage / 128));
        }
    }
    glyph.masks[phase] = std::make_unique<Mask>(std::move(mask));
    return *glyph.masks[phase];
}

Face& Faces::face(Font font, int sizePx) {
    std::vector<std::unique_ptr<Face>>& bySize = m_faces[static_cast<std::size_t>(font)];
    if (sizePx >= std::ssize(bySize)) {
        bySize.resize(sizePx + 1);
    }
    if (!bySize[sizePx]) {
        bySize[sizePx] = std::make_unique<Face>(font, sizePx);
    }
    return *bySize[sizePx];
}

} // namespace warplens
