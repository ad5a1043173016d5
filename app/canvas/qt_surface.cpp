#include "app/canvas/qt_surface.hpp"

#include "app/canvas/fonts.hpp"

#include <QFontMetricsF>
#include <QImage>
#include <QPaintEngine>

#include <algorithm>
#include <cmath>

namespace warplens {

QtSurface::QtSurface(QPainter& painter, double pixelsPerUnit, Point origin)
    : m_painter(painter), m_pixelsPerUnit(pixelsPerUnit), m_origin(origin) {}

QPointF QtSurface::toDevice(Point point) const {
    // Zoomed far in, the rest of a figure lies beyond what an int holds.
    constexpr double farAway = 1e7;
    return {std::clamp((point.x + m_origin.x) * m_pixelsPerUnit, -farAway, farAway),
            std::clamp((point.y + m_origin.y) * m_pixelsPerUnit, -farAway, farAway)};
}

QRect QtSurface::toDevice(const Rect& rect) const {
    const auto nearest = [](double value) { return static_cast<int>(std::floor(value + 0.4999)); };
    const QPointF from = toDevice(Point{rect.x, rect.y});
    const QPointF to = toDevice(Point{rect.right(), rect.bottom()});
    return {nearest(from.x()), nearest(from.y()), std::max(1, nearest(to.x()) - nearest(from.x())),
            std::max(1, nearest(to.y()) - nearest(from.y()))};
}

void QtSurface::fillRects(std::span<const Rect> rects, Rgb colour) {
    for (const Rect& rect : rects) {
        m_painter.fillRect(toDevice(rect), QColor::fromRgb(colour));
    }
}

void QtSurface::strokeSegments(std::span<const Segment> segments, Rgb colour, double width) {
    m_painter.setRenderHint(QPainter::Antialiasing);
    m_painter.setPen(QPen(QColor::fromRgb(colour), width * m_pixelsPerUnit, Qt::SolidLine, Qt::RoundCap));
    for (const Segment& segment : segments) {
        m_painter.drawLine(toDevice(segment.from), toDevice(segment.to));
    }
    m_painter.setRenderHint(QPainter::Antialiasing, false);
}

const QFont& QtSurface::fontFor(const TextStyle& style) {
    const int sizePx = std::max(1, static_cast<int>(style.size * m_pixelsPerUnit + 0.3));
    const std::pair key(style.font, sizePx);
    if (!m_fonts.contains(key)) {
        m_fonts.emplace(key, QFont(embeddedFont(style.font, sizePx), m_painter.device()));
    }
    return m_fonts.at(key);
}

void QtSurface::drawText(Point baseline, std::string_view text, const TextStyle& style) {
    const QFont& font = fontFor(style);
    const QString string = QString::fromUtf8(text.data(), std::ssize(text));
    QPointF start = toDevice(baseline);
    if (style.align != Align::Left) {
        start.rx() -= QFontMetricsF(font).horizontalAdvance(string) * (style.align == Align::Centre ? 0.5 : 1);
    }
    m_painter.setFont(font);
    m_painter.setPen(QColor::fromRgb(style.colour));
    m_painter.drawText(start, string);
}

void QtSurface::fillRaster(const Rect& area, const Raster& raster) {
    if (m_painter.paintEngine()->type() != QPaintEngine::Raster) {
        Surface::fillRaster(area, raster); // A PDF viewer would blur an image.
        return;
    }
    QImage image(static_cast<int>(raster.width), static_cast<int>(raster.height), QImage::Format_RGB32);
    std::ranges::transform(raster.colours, reinterpret_cast<QRgb*>(image.bits()),
                           [](Rgb colour) { return colour | 0xFF000000U; });
    m_painter.drawImage(toDevice(area), image);
}

} // namespace warplens
