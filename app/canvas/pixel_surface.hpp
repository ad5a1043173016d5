#pragma once

#include "app/canvas/glyphs.hpp"
#include "app/canvas/raster_rows.hpp"

#include <QImage>

#include <optional>

namespace warplens {

/// Draws straight into the pixels of an opaque 32-bit image. Rectangles are snapped to them, which keeps lines crisp.
/// The image is complete once the surface is gone.
class PixelSurface final : public Surface {
public:
    PixelSurface(QImage& image, double pixelsPerUnit, Faces& faces);
    PixelSurface(const PixelSurface&) = delete;
    PixelSurface& operator=(const PixelSurface&) = delete;
    ~PixelSurface() override;

    void fillRects(std::span<const Rect> rects, Rgb colour) override;
    void strokeSegments(std::span<const Segment> segments, Rgb colour, double width) override;
    void drawText(Point baseline, std::string_view text, const TextStyle& style) override;
    void fillRaster(const Raster& raster) override;

private:
    void finishRaster();

    QImage& m_image;
    PixelBuffer m_buffer;
    double m_pixelsPerUnit;
    Faces& m_faces;
    /// Cells that are large enough for labels are painted just ahead of them, so that both meet in the CPU's cache.
    Raster m_raster;
    std::optional<RasterRows> m_unpainted;
};

/// Row by row, for a 32-bit image that owns its memory.
[[nodiscard]] inline std::span<const QRgb> pixelsOf(const QImage& image) {
    return {reinterpret_cast<const QRgb*>(image.constBits()), image.sizeInBytes() / sizeof(QRgb)};
}

} // namespace warplens
