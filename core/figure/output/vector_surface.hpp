#pragma once

#include "core/figure/drawing/surface.hpp"

#include <cstddef>

namespace warplens {

/// A surface of shapes. It draws a raster as rectangles, equal neighbours merged, or as an image if they are too many.
class VectorSurface : public Surface {
public:
    explicit VectorSurface(std::size_t mostRectsOfARaster) : m_mostRects(mostRectsOfARaster) {}

    void fillRaster(const Raster& raster) final;

protected:
    /// Without the rulings, and unblurred.
    virtual void drawImage(const Raster& raster) = 0;

private:
    std::size_t m_mostRects;
};

} // namespace warplens
