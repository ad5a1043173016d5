#include "core/drawing/page.hpp"

#include <fmt/core.h>

namespace warplens {

Page::Page(const Figure& figure, const View& view, double pixelsPerUnit)
    : m_figure(figure), m_view(view), m_arrangement(arrangeToFit(figure, view, {1000, 1000}, 32)),
      m_pixelsPerUnit(pixelsPerUnit) {}

Page Page::forPixels(const Figure& figure, const View& view, double pixelsPerUnit) {
    return {figure, view, pixelsPerUnit};
}

Page Page::forVectors(const Figure& figure, const View& view, std::int64_t mostCells) {
    std::int64_t cells = 0;
    for (const Grid& grid : figure.grids) {
        if (grid.memory()) {
            continue;
        }
        const auto [rows, cols] = grid.extent;
        if (rows * cols > mostCells) {
            throw InputError(fmt::format("{} has {}×{} cells, past the limit of {} for this format", grid.name, rows,
                                         cols, mostCells),
                             mostCells < maxVectorCells ? "export a PDF or a PNG, and include that" : "export a PNG");
        }
        cells += rows * cols;
    }
    Page page(figure, view, 2);
    // As if each cell had 64 pixels, which is room for any label, or 6, which is room for none.
    page.m_pixelsPerUnit = (cells <= maxLabelledCells ? 64 : 6) / page.m_arrangement.cell.height;
    return page;
}

void Page::draw(Surface& surface) const {
    const Rect whole{0, 0, size().width, size().height};
    surface.fillRect(whole, colours::paper);
    drawFigure(surface, {m_figure, m_view, m_arrangement, whole, m_pixelsPerUnit});
}

} // namespace warplens
