#pragma once

#include "core/drawing/arrangement.hpp"

namespace warplens {

/// One drawing of a figure: what, how it is looked at, where things go, and how much of it is wanted.
struct Scene {
    const Figure& figure;
    const View& view;
    const Arrangement& arrangement;
    Rect visible;
    double pixelsPerUnit = 1; ///< Decides which labels are legible and how finely small cells are sampled.
};

/// Draws the visible part, at a cost that follows its pixels and not the figure's cells. Leaves the paper unpainted.
void drawFigure(Surface& surface, const Scene& scene);

/// Outlines `selection`'s cell, its thread's cells and the cells that feed it. The canvas uses this for hovering.
void drawHighlight(Surface& surface, const Scene& scene, const Selection& selection);

} // namespace warplens
