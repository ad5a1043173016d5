#pragma once

#include "core/figure/drawing/scene.hpp"

namespace warplens {

/// The fills, lines and labels of one grid, of which some cells are visible.
void drawCells(Surface& surface, const Scene& scene, std::size_t grid);

/// True if the grid has more cells than the scene has pixels for, so that only some of them are drawn.
[[nodiscard]] bool isSampled(const Scene& scene);

} // namespace warplens
