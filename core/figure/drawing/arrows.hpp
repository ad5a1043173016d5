#pragma once

#include "core/figure/drawing/scene.hpp"

namespace warplens {

/// The figure's own, and those that its guide has for what is selected or pointed at.
void drawArrows(Surface& surface, const Scene& scene);

} // namespace warplens
