#include "app/canvas/pixel_surface.hpp"

#include "core/base/text.hpp"

#include <QPainter>

#include <algorithm>
#include <cstring>

namespace warplens {
namespace {

constexpr QRgb opaque = 0xFF000000U;

/// Four pixels, two channels to a lane.
using Lanes = std::uint16_t __attribute__((vector_size(16)));
using Quad = QRgb __attribute__((vector_size(16)));

/// Zoomed far in, the rest of a figure lies beyond what an int holds.
int floored(double value) {
    constexpr int farAway = 1 << 24;
    return static_cast<int>(std::clamp<double>(value, -farAway, farAway) + farAway) - farAway;
}

int nearest(double value) {
    return floored(value + 0.4999);
}

void fillPixels(QRgb* pixels, int count, QRgb colour) {
    const Quad quad{colour, colour, colour, colour};
    for (; count >= 4; count -= 4, pixels += 4) {
        std::memcpy(pixels, &quad, sizeof quad);
    }
    std::fill_n(pixels, count, colour);
}

void blendQuad(QRgb* pixels, const std::uint16_t* coverage, Lanes ink) {
    Lanes under;
    Lanes amount;
    std::memcpy(&under, pixels, sizeof under);
    std::memcpy(&amount, coverage, sizeof amount);
    const Lanes rest = 256 - amount;
    const Lanes low = ((under & 0xFF) * rest + (ink & 0xFF) * amount) >> 8;
    const Lanes high = ((under >> 8) * rest + (ink >> 8) * amount) & 0xFF00;
    const Lanes result = low | high;
    std::memcpy(pixels, &result, sizeof result);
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
    : m_image(image), m_pixels(reinterpret_cast<QRgb*>(image.bits())), m_stride(image.bytesPerLine() / 4),
      m_across{0, image.width()}, m_down{0, image.height()}, m_pixelsPerUnit(pixelsPerUnit), m_faces(faces) {}

PixelSurface::Run PixelSurface::runOf(double from, double to, Run limit) const {
    const int first = nearest(from * m_pixelsPerUnit);
    const int end = std::max(first + 1, nearest(to * m_pixelsPerUnit));
    return {std::clamp(first, limit.first, limit.end), std::clamp(end, limit.first, limit.end)};
}

void PixelSurface::fillRects(std::span<const Rect> rects, Rgb colour) {
    for (const Rect& rect : rects) {
        const auto [left, right] = runOf(rect.x, rect.right(), m_across);
        const auto [top, bottom] = runOf(rect.y, rect.bottom(), m_down);
        for (int y = top; y < bottom; ++y) {
            fillPixels(row(y) + left, right - left, colour | opaque);
        }
    }
}

void PixelSurface::strokeSegments(std::span<const Segment> segments, Rgb colour, double width) {
    if (segments.empty()) {
        return;
    }
    QPainter painter(&m_image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(QColor::fromRgb(colour), width * m_pixelsPerUnit, Qt::SolidLine, Qt::RoundCap));
    for (const auto& [from, to] : segments) {
        painter.drawLine(QPointF(from.x, from.y) * m_pixelsPerUnit, QPointF(to.x, to.y) * m_pixelsPerUnit);
    }
}

void PixelSurface::blend(const Mask& mask, int x, int y, QRgb colour) {
    const auto ink = reinterpret_cast<Lanes>(Quad{colour, colour, colour, colour});
    const int top = std::max(y, 0);
    const int bottom = std::min(y + mask.height, m_down.end);
    const int width = mask.width;
    const std::uint16_t* coverage = mask.coverage.data();
    if (top >= bottom) {
        return;
    }
    coverage += std::ptrdiff_t{2} * width * (top - y);
    const bool isInside = x >= 0 && x + width <= m_across.end;
    const qsizetype stride = m_stride;
    QRgb* pixels = row(top);
    for (int line = top; line < bottom; ++line, pixels += stride) {
        for (int at = x; at < x + width; at += 4, coverage += 8) {
            if (isInside) {
                blendQuad(pixels + at, coverage, ink);
            } else if (const int first = std::max(at, 0), count = std::min(at + 4, m_across.end) - first; count > 0) {
                std::array<QRgb, 4> edge{};
                std::copy_n(pixels + first, count, edge.begin() + (first - at));
                blendQuad(edge.data(), coverage, ink);
                std::copy_n(edge.begin() + (first - at), count, pixels + first);
            }
        }
    }
}

void PixelSurface::drawText(Point baseline, std::string_view text, const TextStyle& style) {
    Face& face = m_faces.face(style.font, std::max(1, static_cast<int>(style.size * m_pixelsPerUnit + 0.3)));
    double pen = baseline.x * m_pixelsPerUnit;
    if (style.align != Align::Left) {
        const double share = style.align == Align::Centre ? 0.5 : 1;
        forEachCharacter(text, [&](char32_t code) { pen -= share * face.glyph(code).advance; });
    }
    const int y = nearest(baseline.y * m_pixelsPerUnit);
    forEachCharacter(text, [&](char32_t code) {
        static_assert(Face::phases == 4);
        Face::Glyph& glyph = face.glyph(code);
        const int place = nearest(pen * Face::phases);
        const Mask& mask = face.mask(glyph, place & 3);
        blend(mask, (place >> 2) + mask.left, y + mask.top, style.colour | opaque);
        pen += glyph.advance;
    });
}

std::vector<int> PixelSurface::samplesAlong(Run run, double start, double length, std::int64_t samples) const {
    std::vector<int> shown(run.end - run.first);
    const double perPixel = static_cast<double>(samples) / (length * m_pixelsPerUnit);
    for (int pixel = run.first; pixel < run.end; ++pixel) {
        shown[pixel - run.first] = std::clamp(floored((pixel + 0.5001 - start * m_pixelsPerUnit) * perPixel), 0,
                                              static_cast<int>(samples) - 1);
    }
    return shown;
}

// A row of pixels is worked out once, lines and all, and copied for as long as the rows below it are the same.
void PixelSurface::fillRaster(const Raster& raster) {
    const Rect& area = raster.area;
    const Run across = runOf(area.x, area.right(), m_across);
    const Run down = runOf(area.y, area.bottom(), m_down);
    const std::vector<int> columns = samplesAlong(across, area.x, area.width, raster.width);
    std::vector<int> sources = samplesAlong(down, area.y, area.height, raster.height); // Negative for a ruling.

    struct Upright {
        int x;
        int ruling;
        QRgb colour;
    };
    std::vector<Upright> uprights;
    for (int index = 0; index < std::ssize(raster.rulings); ++index) {
        const auto& [colour, width, xs, ys] = raster.rulings[index];
        for (const double x : xs) {
            for (Run run = runOf(x - width / 2, x + width / 2, across); run.first < run.end; ++run.first) {
                uprights.push_back({run.first - across.first, index, colour | opaque});
            }
        }
        for (const double y : ys) {
            const Run run = runOf(y - width / 2, y + width / 2, down);
            std::fill_n(sources.begin() + (run.first - down.first), run.end - run.first, -1 - index);
        }
    }
    SwatchColours colours = raster.colours;
    std::ranges::for_each(colours, [](Rgb& colour) { colour |= opaque; });

    std::vector<QRgb> line(columns.size());
    for (std::size_t y = 0; y < sources.size() && !line.empty(); ++y) {
        if (const int source = sources[y]; y == 0 || source != sources[y - 1]) {
            if (source < 0) {
                fillPixels(line.data(), across.end - across.first, raster.rulings[-1 - source].colour | opaque);
            } else {
                const Swatch* const swatches = raster.swatches.data() + source * raster.width;
                std::ranges::transform(columns, line.begin(), [&](int column) { return colours[swatches[column]]; });
            }
            for (const Upright& upright : std::ranges::subrange(
                     std::ranges::lower_bound(uprights, -source, {}, &Upright::ruling), uprights.end())) {
                line[upright.x] = upright.colour;
            }
        }
        std::ranges::copy(line, row(down.first + static_cast<int>(y)) + across.first);
    }
}

} // namespace warplens
