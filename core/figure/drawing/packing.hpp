#pragma once

#include "core/figure/drawing/surface.hpp"
#include "core/figure/model/figure.hpp"

#include <span>
#include <string>
#include <vector>

namespace warplens {

/// Sizes of what surrounds a grid.
namespace chrome {
inline constexpr double nameSize = 13;
inline constexpr double captionSize = 11;
inline constexpr double rulerSize = 10;
inline constexpr double rulerHeight = 14;
inline constexpr double rulerGap = 5; ///< Between the row numbers and the cells.
inline constexpr double titleHeight = 18;
inline constexpr double gap = 10; ///< Between grids.
inline constexpr double legendPadding = 7;
} // namespace chrome

/// What a grid's title starts with.
[[nodiscard]] inline const std::string& headingOf(const Grid& grid) {
    return grid.heading.empty() ? grid.name : grid.heading;
}
/// "16 × 8, f16": what follows it.
[[nodiscard]] std::string captionOf(const Grid& grid);
/// The width of "m ↓ k →", which ends the title.
[[nodiscard]] double axesWidth(const Grid& grid);
/// False if the axes say so little that a title which is short of room does without them.
[[nodiscard]] bool needsAxes(const Grid& grid);
/// The width of a grid's row numbers, and of the names of its groups of rows.
[[nodiscard]] double rowRulerWidth(const Grid& grid);
/// The part of that which the names of its row groups take.
[[nodiscard]] double groupNamesWidth(const Grid& grid);

/// A grid with its title and rulers, whatever the size of its cells.
struct GridBox {
    std::size_t grid = 0;
    Extent extent;       ///< As drawn.
    Size scale{1, 1};    ///< Of its cells, against the figure's.
    bool isThin = false; ///< A long vector, which would be thinner than its frame unless it were stretched.
    double left = 0;     ///< The room for rulers and title.
    double top = 0;
    double titleWidth = 0;

    [[nodiscard]] Size cellFor(Size figureCell) const;
    [[nodiscard]] Size areaFor(Size figureCell) const;
};

/// The title is no wider than `maxWidth` allows. A brief one has room for the axes or the caption, but not both.
[[nodiscard]] GridBox boxOf(const Figure& figure, std::size_t grid, double maxWidth, bool isBrief);

/// Places boxes from the origin, and returns the size of them all. `placement` has a position for each box. Unless
/// `corners` is empty, it gets the top left corner of each box's cells.
Size pack(std::span<const GridBox> boxes, const Placement& placement, Size cell, std::span<Point> corners = {});

/// Whole units keep the lines between cells even.
[[nodiscard]] double snapped(double length);

} // namespace warplens
