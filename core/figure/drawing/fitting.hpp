#pragma once

#include "core/figure/drawing/label_style.hpp"
#include "core/figure/drawing/packing.hpp"

#include <optional>
#include <vector>

namespace warplens {

/// What a figure is fitted to: a canvas, or a page.
struct Room {
    Size size;
    double maxCellHeight = 64;
    /// How many pixels a unit looks like to the reader: 1 on any screen, more in a file that can be enlarged.
    double magnification = 1;
    double minTextSize = minLegiblePx;
    double margin = 8;
    /// In print, height is spent only on making labels legible, and cells need not be whole units.
    bool isPrint = false;
    /// The header wraps at the width of the grids, or at this if that is more. Without it, at the room's width.
    std::optional<double> headerWidth;
    bool hasTitle = true;
    bool hasLegend = true; ///< With the notes and the verdict.
};

/// Some grids, and where they stand among each other.
struct GridGroup {
    std::vector<GridBox> boxes;
    Placement placement; ///< Of the boxes.
};

/// The choices that fit a figure to a room. They hold at every zoom, so a frame makes none of them.
struct Fit {
    Room room;
    Size cell{1, 1};
    GridGroup major;
    GridGroup minor; ///< On a shelf to the right of the others, or below them.
    bool isShelfBelow = false;
    /// The shelf keeps to the room's top right corner, so that it stays put from one step of a trace to the next.
    bool isShelfPinned = false;
    std::vector<std::vector<LabelOption>> labels; ///< For each grid of the figure.

    /// The cell of the same shape that is `height` high.
    [[nodiscard]] Size cellOfHeight(double height) const;
    /// Null for a grid that is left out.
    [[nodiscard]] const GridBox* boxOf(std::size_t grid) const;
    /// For all grids of the figure, so that keys can step from one to the next.
    [[nodiscard]] Placement placement() const;
};

/// Chooses the placement of the grids and the shape of their cells that give the fullest labels, and of those the
/// largest, below a header of `headerHeight`. The figure's own placement wins unless another is clearly better.
[[nodiscard]] Fit fitGrids(const Figure& figure, const View& view, const Room& room, double headerHeight);

} // namespace warplens
