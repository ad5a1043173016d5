#pragma once

#include "core/figure/drawing/scene.hpp"

namespace warplens {

/// Labels the sampler's grid in the fullest form that is legible: each cell, else each block, else nothing.
/// `raster` is what was painted there.
void drawLabels(Surface& surface, const Scene& scene, const Sampler& sampler, const Raster& raster);

} // namespace warplens
