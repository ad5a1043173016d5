#include "app/export/pdf.hpp"

#include "app/widgets/fonts.hpp"
#include "core/figure/output/vector_surface.hpp"

#include <QBuffer>
#include <QFontMetricsF>
#include <QImage>
#include <QPainter>
#include <QPdfWriter>

#include <algorithm>
#include <cmath>
#include <map>

namespace warplens {
namespace {

/// Fine enough that whole-pixel font sizes cannot be seen.
constexpr double dotsPerUnit = 20;

QPointF toDots(Point point) {
    return QPointF(point.x, point.y) * dotsPerUnit;
}

QRectF toDots(const Rect& rect) {
    return {toDots(Point{rect.x, rect.y}), toDots(Point{rect.right(), rect.bottom()})};
}

class PdfSurface final : public VectorSurface {
public:
    PdfSurface(QPainter& painter, const Page& page) : VectorSurface(page.maxRectsOfARaster()), m_painter(painter) {}

    void fillRects(std::span<const Rect> rects, Rgb colour) override {
        std::vector<QRectF> placed(rects.size());
        std::ranges::transform(rects, placed.begin(), [](const Rect& rect) { return toDots(rect); });
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(QColor::fromRgb(colour));
        m_painter.drawRects(placed.data(), static_cast<int>(placed.size()));
    }

    void strokeSegments(std::span<const Segment> segments, Rgb colour, double width) override {
        m_painter.setPen(QPen(QColor::fromRgb(colour), width * dotsPerUnit, Qt::SolidLine, Qt::RoundCap));
        for (const Segment& segment : segments) {
            m_painter.drawLine(toDots(segment.from), toDots(segment.to));
        }
    }

    void drawText(Point baseline, std::string_view text, const TextStyle& style) override {
        const QFont& font = fontFor(style);
        const QString string = QString::fromUtf8(text.data(), std::ssize(text));
        QPointF start = toDots(baseline);
        if (style.align != Align::Left) {
            start.rx() -= QFontMetricsF(font).horizontalAdvance(string) * (style.align == Align::Centre ? 0.5 : 1);
        }
        m_painter.setFont(font);
        m_painter.setPen(QColor::fromRgb(style.colour));
        m_painter.drawText(start, string);
    }

private:
    void drawImage(const Raster& raster) override {
        QImage image(static_cast<int>(raster.width), static_cast<int>(raster.height), QImage::Format_RGB32);
        std::ranges::transform(raster.pixels(), reinterpret_cast<QRgb*>(image.bits()),
                               [](Rgb colour) { return colour | 0xFF000000U; });
        m_painter.setRenderHint(QPainter::LosslessImageRendering);
        m_painter.drawImage(toDots(raster.area), image);
    }

    const QFont& fontFor(const TextStyle& style) {
        const std::pair key(style.font, std::max(1, qRound(style.size * dotsPerUnit)));
        if (!m_fonts.contains(key)) {
            m_fonts.emplace(key, QFont(embeddedFont(key.first, key.second), m_painter.device()));
        }
        return m_fonts.at(key);
    }

    QPainter& m_painter;
    std::map<std::pair<Font, int>, QFont> m_fonts;
};

} // namespace

std::string toPdf(const Page& page) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(QString::fromStdString(page.title()));
    writer.setCreator("warplens");
    writer.setResolution(qRound(dotsPerUnit / page.pointsPerUnit() * 72));
    // Qt's pages are whole points, and a larger one would show a white edge beside dark paper.
    const QSizeF points(std::floor(page.size().width * page.pointsPerUnit()),
                        std::floor(page.size().height * page.pointsPerUnit()));
    writer.setPageSize(QPageSize(points, QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    QPainter painter(&writer);
    PdfSurface surface(painter, page);
    page.draw(surface);
    painter.end();
    return buffer.data().toStdString();
}

} // namespace warplens
