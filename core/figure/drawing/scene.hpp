#pragma once

#include "core/figure/drawing/arrangement.hpp"
#include "core/figure/drawing/samples.hpp"

namespace warplens {

/// One drawing of a figure: what, how it is looked at, where things go, and how much of it is wanted.
struct Scene {
    const Figure& figure;
    const View& view;
    const Arrangement& arrangement;
    SampleCache& samples;
    Rect visible;
    double pixelsPerUnit = 1; ///< Decides how fine lines are, and how finely small cells are sampled.
    Selection hovered;

    [[nodiscard]] const Colours& colours() const { return coloursOf(view.theme); }
    [[nodiscard]] double pixel() const { return 1 / pixelsPerUnit; }
    [[nodiscard]] bool isLegible(double textSize) const { return textSize >= arrangement.minTextSize; }

    [[nodiscard]] CellWindow visibleCells(std::size_t grid) const;
    /// `rect` cut off a little outside the visible part, so that a surface never sees huge coordinates.
    [[nodiscard]] Rect clipped(const Rect& rect) const { return rect.within(visible.grown(16)); }

    /// Calls `visit(cell, rect)` for each visible cell of one grid, row by row as drawn.
    template <class Visit>
    void forEachVisibleCell(std::size_t grid, const Visit& visit) const {
        const CellWindow window = visibleCells(grid);
        const Rect& area = arrangement.grids[grid];
        const auto [width, height] = arrangement.looks[grid].cell;
        for (std::int64_t row = window.first.row; row < window.end.row; ++row) {
            for (std::int64_t col = window.first.col; col < window.end.col; ++col) {
                visit(flipped(figure.grids[grid], {row, col}),
                      Rect{area.x + static_cast<double>(col) * width, area.y + static_cast<double>(row) * height, width,
                           height});
            }
        }
    }
};

/// Draws the visible part, at a cost that follows its pixels and not the figure's cells. Leaves the paper unpainted.
void drawFigure(Surface& surface, const Scene& scene);

} // namespace warplens
