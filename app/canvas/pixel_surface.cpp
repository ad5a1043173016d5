#include "app/canvas/pixel_surface.hpp"

#include "core/base/text.hpp"

#include <QPainter>

#include <limits>

namespace warplens {
namespace {

/// Four pixels, two channels to a lane.
using Lanes = std::uint16_t __attribute__((vector_size(16)));

struct Ink {
    Lanes low;
    Lanes high;
};

Ink inkOf(Rgb colour) {
    const auto lanes = reinterpret_cast<Lanes>(Quad{} + (colour | opaque));
    return {lanes & 0xFF, lanes >> 8};
}

inline void blendQuad(QRgb* pixels, const std::uint16_t* coverage, Ink ink) {
    Lanes under;
    Lanes amount;
    std::memcpy(&under, pixels, sizeof under);
    std::memcpy(&amount, coverage, sizeof amount);
    // Each sum lies between 0 and 255 × 256, however its parts wrap.
    const Lanes low = (under << 8) + (ink.low - (under & 0xFF)) * amount;
    const Lanes high = (under & 0xFF00) + (ink.high - (under >> 8)) * amount;
    const Lanes result = (low >> 8) | (high & 0xFF00);
    std::memcpy(pixels, &result, sizeof result);
}

void blendAtEdge(const PixelBuffer& buffer, const Mask& mask, int x, int y, Ink ink) {
    for (int line = std::max(y, 0); line < std::min(y + mask.height, buffer.down.end); ++line) {
        for (int at = x; at < x + mask.width; at += 4) {
            const int first = std::max(at, 0);
            if (const int count = std::min(at + 4, buffer.across.end) - first; count > 0) {
                std::array<QRgb, 4> edge{};
                std::copy_n(buffer.row(line) + first, count, edge.begin() + (first - at));
                blendQuad(edge.data(), &mask.coverage[std::size_t{2} * ((line - y) * mask.width + at - x)], ink);
                std::copy_n(edge.begin() + (first - at), count, buffer.row(line) + first);
            }
        }
    }
}

void blend(const PixelBuffer& buffer, const Mask& mask, int x, int y, Ink ink) {
    const int width = mask.width;
    const int height = mask.height;
    if (x < 0 || y < 0 || x + width > buffer.across.end || y + height > buffer.down.end) {
        blendAtEdge(buffer, mask, x, y, ink);
        return;
    }
    const std::uint16_t* coverage = mask.coverage.data();
    const std::ptrdiff_t stride = buffer.stride;
    QRgb* const corner = buffer.row(y) + x;
    for (std::ptrdiff_t line = 0; line < height; ++line) {
        for (int at = 0; at < width; at += 4, coverage += 8) {
            blendQuad(corner + line * stride + at, coverage, ink);
        }
    }
}

template <class Visit>
void forEachCharacter(std::string_view text, const Visit& visit) {
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text.front());
        const auto [code, bytes] = byte < 0x80 ? Character{byte} : firstCharacter(text).value_or(Character{'?'});
        visit(std::max(code, U' '));
        text.remove_prefix(bytes);
    }
}

} // namespace

PixelSurface::PixelSurface(QImage& image, double pixelsPerUnit, Faces& faces)
    : m_image(image),
      m_buffer{
          reinterpret_cast<QRgb*>(image.bits()), image.bytesPerLine() / 4, {0, image.width()}, {0, image.height()}},
      m_pixelsPerUnit(pixelsPerUnit), m_faces(faces) {}

PixelSurface::~PixelSurface() {
    finishRaster();
}

void PixelSurface::finishRaster() {
    if (m_unpainted) {
        m_unpainted->paintAbove(std::numeric_limits<int>::max());
        m_unpainted.reset();
    }
}

void PixelSurface::fillRects(std::span<const Rect> rects, Rgb colour) {
    for (const Rect& rect : rects) {
        finishRaster();
        const PixelRun across = m_buffer.across.between(rect.x * m_pixelsPerUnit, rect.right() * m_pixelsPerUnit);
        const PixelRun down = m_buffer.down.between(rect.y * m_pixelsPerUnit, rect.bottom() * m_pixelsPerUnit);
        for (int y = down.first; y < down.end && across.size() > 0; ++y) {
            fillPixels(m_buffer.row(y) + across.first, across.size(), colour | opaque);
        }
    }
}

void PixelSurface::strokeSegments(std::span<const Segment> segments, Rgb colour, double width) {
    if (segments.empty()) {
        return;
    }
    finishRaster();
    QPainter painter(&m_image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(QColor::fromRgb(colour), width * m_pixelsPerUnit, Qt::SolidLine, Qt::RoundCap));
    for (const auto& [from, to] : segments) {
        painter.drawLine(QPointF(from.x, from.y) * m_pixelsPerUnit, QPointF(to.x, to.y) * m_pixelsPerUnit);
    }
}

void PixelSurface::drawText(Point baseline, std::string_view text, const TextStyle& style) {
    const int sizePx = std::max(1, static_cast<int>(style.size * m_pixelsPerUnit + 0.3));
    Face& face = m_faces.face(style.font, sizePx);
    double pen = baseline.x * m_pixelsPerUnit;
    if (style.align != Align::Left) {
        const double share = style.align == Align::Centre ? 0.5 : 1;
        forEachCharacter(text, [&](char32_t code) { pen -= share * face.glyph(code).advance; });
    }
    const int y = nearest(baseline.y * m_pixelsPerUnit);
    if (m_unpainted) {
        m_unpainted->paintAbove(y + sizePx);
    }
    const Ink ink = inkOf(style.colour);
    forEachCharacter(text, [&](char32_t code) {
        static_assert(Face::phases == 4);
        Face::Glyph& glyph = face.glyph(code);
        const int place = nearest(pen * Face::phases);
        const Mask& mask = face.mask(glyph, place & 3);
        blend(m_buffer, mask, (place >> 2) + mask.left, y + mask.top, ink);
        pen += glyph.advance;
    });
}

void PixelSurface::fillRaster(const Raster& raster) {
    constexpr std::size_t maxLabelled = 1U << 17U;
    finishRaster();
    if (raster.swatches.size() > maxLabelled) {
        RasterRows(raster, m_buffer, m_pixelsPerUnit).paintAbove(m_buffer.down.end);
    } else {
        m_raster = raster;
        m_unpainted.emplace(m_raster, m_buffer, m_pixelsPerUnit);
    }
}

} // namespace warplens
