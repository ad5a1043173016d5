#pragma once

#include "core/drawing/scene.hpp"

namespace warplens {

/// Text smaller than this many device pixels is left out.
inline constexpr double smallestLegiblePx = 7;

/// A rectangle of cells in drawn coordinates, its end excluded.
struct CellWindow {
    Cell first;
    Cell end;

    [[nodiscard]] bool empty() const { return first.row >= end.row || first.col >= end.col; }
};

[[nodiscard]] CellWindow visibleCells(const Scene& scene, std::size_t grid);

/// `rect` cut off a little outside the visible part, so that a surface never sees huge coordinates.
[[nodiscard]] Rect clipped(const Rect& rect, const Scene& scene);

/// Calls `visit(ref, rect)` for each visible cell of one grid.
template <class Visit>
void forEachVisibleCell(const Scene& scene, std::size_t grid, const Visit& visit) {
    const CellWindow window = visibleCells(scene, grid);
    for (std::int64_t row = window.first.row; row < window.end.row; ++row) {
        for (std::int64_t col = window.first.col; col < window.end.col; ++col) {
            const CellRef ref{grid, flipped(scene.figure.grids[grid], {row, col})};
            visit(ref, rectOf(scene.figure, scene.arrangement, ref));
        }
    }
}

/// The fills, lines and labels of one grid.
void drawCells(Surface& surface, const Scene& scene, std::size_t grid);

} // namespace warplens
