#pragma once

#include "core/figure/drawing/scene.hpp"

namespace warplens {

/// One grid's title, axes and numbers. Where they would leave the view, they stay at its edge, over the cells.
void drawRulers(Surface& surface, const Scene& scene, std::size_t grid);

} // namespace warplens
