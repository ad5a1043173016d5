#pragma once

#include "core/drawing/scene.hpp"

namespace warplens {

/// The lines that part one grid into nested modes, or into warps, atoms and repeats.
void drawOutlines(Surface& surface, const Scene& scene, std::size_t grid);

} // namespace warplens
