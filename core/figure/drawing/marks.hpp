#pragma once

#include "core/figure/drawing/scene.hpp"

namespace warplens {

/// Ticks every cell of a confirmed claim. Of a wrong one, marks the cells that differ with claim and measurement.
void drawEvidence(Surface& surface, const Scene& scene, const Evidence& evidence);

/// Outlines `selection`'s cell, its thread's cells and the cells that feed it. Those too small for that are filled.
void drawHighlight(Surface& surface, const Scene& scene, const Selection& selection);

} // namespace warplens
