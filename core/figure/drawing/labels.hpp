#pragma once

#include "core/figure/drawing/scene.hpp"

namespace warplens {

/// Labels each cell of the sampler's grid, if its labels are legible. `raster` is what was painted there.
void drawLabels(Surface& surface, const Scene& scene, const Sampler& sampler, const Raster& raster);

/// Names the warps of each block of a grid whose cells have no labels.
void drawBlockLabels(Surface& surface, const Scene& scene, std::size_t index);

} // namespace warplens
