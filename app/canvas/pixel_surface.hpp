#pragma once

#include "app/canvas/glyphs.hpp"
#include "core/drawing/surface.hpp"

#include <QImage>

namespace warplens {

/// Draws straight into the pixels of an opaque 32-bit image. Rectangles are snapped to them, which keeps lines crisp.
class PixelSurface final : public Surface {
public:
    PixelSurface(QImage& image, double pixelsPerUnit, Faces& faces);

    void fillRects(std::span<const Rect> rects, Rgb colour) override;
    void strokeSegments(std::span<const Segment> segments, Rgb colour, double width) override;
    void drawText(Point baseline, std::string_view text, const TextStyle& style) override;
    void fillRaster(const Raster& raster) override;

private:
    /// Pixels in a row or a column, the end excluded.
    struct Run {
        int first = 0;
        int end = 0;
    };

    /// At least one pixel, unless that is outside `limit`.
    [[nodiscard]] Run runOf(double from, double to, Run limit) const;
    /// For each pixel of `run`, the number of the sample that it shows.
    [[nodiscard]] std::vector<int> samplesAlong(Run run, double start, double length, std::int64_t samples) const;
    [[nodiscard]] QRgb* row(int y) const { return m_pixels + y * m_stride; }
    void blend(const Mask& mask, int x, int y, QRgb colour);

    QImage& m_image;
    QRgb* m_pixels;
    qsizetype m_stride;
    Run m_across;
    Run m_down;
    double m_pixelsPerUnit;
    Faces& m_faces;
};

} // namespace warplens
