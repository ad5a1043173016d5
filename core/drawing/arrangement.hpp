#pragma once

#include "core/drawing/header.hpp"
#include "core/drawing/surface.hpp"
#include "core/figure/figure.hpp"
#include "core/figure/selection.hpp"

#include <string>
#include <vector>

namespace warplens {

/// Where everything of a figure goes. Zooming changes the size of the cells; titles, rulers and legend keep theirs.
struct Arrangement {
    Size cell;
    ColourBy colourBy = ColourBy::Thread; ///< Never Auto.
    std::vector<Rect> grids;              ///< The cells of each grid, without title and rulers.
    Header header;
    Point headerOrigin;
    Size size;
};

/// Sizes of what surrounds a grid.
namespace chrome {
inline constexpr double nameSize = 15;
inline constexpr double captionSize = 11;
inline constexpr double rulerSize = 10;
inline constexpr double rulerHeight = 16;
inline constexpr double titleHeight = 20;
} // namespace chrome

[[nodiscard]] Arrangement arrange(const Figure& figure, const View& view, double cellHeight);

/// The arrangement with the largest cells, up to `largestCell` high, that fits in `room`.
[[nodiscard]] Arrangement arrangeToFit(const Figure& figure, const View& view, Size room, double largestCell);

/// A grid's extent as drawn, which for a transposed grid is the other way round.
[[nodiscard]] Extent drawnExtent(const Grid& grid);
/// Converts between a grid's own coordinates and drawn ones, either way.
[[nodiscard]] Cell flipped(const Grid& grid, Cell cell);

/// "16 × 8, f16": what follows a grid's name.
[[nodiscard]] std::string captionOf(const Grid& grid);

[[nodiscard]] Rect rectOf(const Figure& figure, const Arrangement& arrangement, const Region& region);
[[nodiscard]] Rect rectOf(const Figure& figure, const Arrangement& arrangement, const CellRef& ref);

/// What pointing at `point` selects: a cell, a thread of the legend, or nothing.
[[nodiscard]] Selection selectionAt(const Figure& figure, const Arrangement& arrangement, Point point);

/// Where `point` of the arrangement `from` lies in `to`, going by the nearest grid. This anchors a zoom.
[[nodiscard]] Point correspondingPoint(const Arrangement& from, const Arrangement& to, Point point);

} // namespace warplens
