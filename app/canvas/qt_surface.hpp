#pragma once

#include "core/drawing/surface.hpp"

#include <QFont>
#include <QPainter>

#include <map>
#include <utility>

namespace warplens {

/// Draws with a QPainter whose units are device pixels. Rectangles are snapped to them, which keeps lines crisp.
class QtSurface final : public Surface {
public:
    /// The drawing's origin lands on `origin`, in drawing units.
    QtSurface(QPainter& painter, double pixelsPerUnit, Point origin = {});

    void fillRects(std::span<const Rect> rects, Rgb colour) override;
    void strokeSegments(std::span<const Segment> segments, Rgb colour, double width) override;
    void drawText(Point baseline, std::string_view text, const TextStyle& style) override;
    void fillRaster(const Rect& area, const Raster& raster) override;

private:
    [[nodiscard]] QPointF toDevice(Point point) const;
    [[nodiscard]] QRect toDevice(const Rect& rect) const;
    [[nodiscard]] const QFont& fontFor(const TextStyle& style);

    QPainter& m_painter;
    double m_pixelsPerUnit;
    Point m_origin;
    std::map<std::pair<Font, int>, QFont> m_fonts;
};

} // namespace warplens
