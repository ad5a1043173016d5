#pragma once

#include "core/figure/drawing/surface.hpp"

#include <cstddef>

namespace warplens {

/// A surface of shapes. It draws a raster as rectangles, equal neighbours merged, or as an image if they are too many.
class VectorSurface : public Surface {
public:
    explicit VectorSurface(std::size_t maxRectsOfARaster) : m_maxRects(maxRectsOfARaster) {}

    void fillRaster(const Raster& raster) final;

protected:
    /// Without the rulings, and unblurred.
    virtual void drawImage(const Raster& raster) = 0;

private:
    std::size_t m_maxRects;
};

} // namespace warplens
