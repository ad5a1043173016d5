#pragma once

#include "app/canvas/pixels.hpp"
#include "core/figure/drawing/surface.hpp"

#include <vector>

namespace warplens {

/// Paints a raster from the top down, as far as it is asked to.
///
/// A row of pixels is worked out once, lines and all, and copied for as long as the rows below it are the same.
class RasterRows {
public:
    /// `raster` must outlive it.
    RasterRows(const Raster& raster, PixelBuffer target, double pixelsPerUnit);

    /// Paints the rows above `end` that it has not painted yet.
    void paintAbove(int end);

private:
    /// One pixel of an upright line.
    struct Upright {
        int x;
        int ruling;
        QRgb colour;
    };

    [[nodiscard]] const Swatch* swatchesOf(int source) const {
        return m_raster.swatches.data() + source * m_raster.width;
    }
    void prepareLine(int source);

    const Raster& m_raster;
    PixelBuffer m_target;
    PixelRun m_across;
    PixelRun m_down;
    int m_next;
    std::vector<int> m_columns; ///< For each pixel across, its column of samples.
    std::vector<int> m_sources; ///< For each pixel down, its row of samples, or -1 less the number of a ruling.
    std::vector<Upright> m_uprights;
    SwatchColours m_colours;
    std::vector<QRgb> m_cells; ///< A row of samples in pixels, kept while a ruling interrupts it.
    int m_cellsSource = -1;
    std::vector<QRgb> m_rule;
    int m_ruleSource = 0;
};

} // namespace warplens
