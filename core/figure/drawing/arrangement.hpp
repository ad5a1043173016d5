#pragma once

#include "core/figure/drawing/header.hpp"
#include "core/figure/model/selection.hpp"

#include <string>
#include <vector>

namespace warplens {

/// Where everything of a figure goes. Zooming changes the size of the cells; titles, rulers and legend keep theirs.
struct Arrangement {
    Size cell;
    /// How many pixels a unit looks like to the reader: 1 on any screen, more in a file that can be enlarged.
    double magnification = 1;
    Detail detail = Detail::Lanes;
    ColourBy colourBy = ColourBy::Thread; ///< Never Auto.
    std::vector<Rect> grids;              ///< The cells of each grid, without title and rulers. Empty if left out.
    Header header;
    Header floatingLegend; ///< Stands over the cells while the header is out of view.
    Rect bounds;

    /// The height of a cell, were it not stretched to keep a thin figure visible.
    [[nodiscard]] double cellSide() const { return std::min(cell.width, cell.height); }
    [[nodiscard]] double cellPx() const { return cellSide() * magnification; }
    void moveBy(Point travel);
};

/// Sizes of what surrounds a grid.
namespace chrome {
inline constexpr double nameSize = 15;
inline constexpr double captionSize = 11;
inline constexpr double rulerSize = 10;
inline constexpr double rulerHeight = 16;
inline constexpr double titleHeight = 20;
inline constexpr double legendPadding = 7;
} // namespace chrome

[[nodiscard]] Size cellSizeOf(const Figure& figure, const View& view, double cellHeight);

/// From the origin. The header goes where it would if the figure were fitted to `room`.
[[nodiscard]] Arrangement arrange(const Figure& figure, const View& view, double cellHeight,
                                  std::optional<Size> room = {});

/// The arrangement with the largest cells, up to `maxCellHeight` high, that fits in `room`.
[[nodiscard]] Arrangement arrangeToFit(const Figure& figure, const View& view, Size room, double maxCellHeight,
                                       double magnification = 1);

/// "16 × 8, f16": what follows a grid's name.
[[nodiscard]] std::string captionOf(const Grid& grid);
/// The width of a grid's row numbers.
[[nodiscard]] double rowRulerWidth(const Grid& grid);

[[nodiscard]] Rect rectOf(const Figure& figure, const Arrangement& arrangement, const Region& region);
[[nodiscard]] Rect rectOf(const Figure& figure, const Arrangement& arrangement, const CellRef& ref);

/// Null if `point` is on none.
[[nodiscard]] const LegendEntry* legendEntryAt(const Arrangement& arrangement, Point point);

/// What pointing at `point` selects: a cell, a thread of the legend, or nothing. Of a cell's owners it takes the first
/// that is in focus, or the one whose band it is.
[[nodiscard]] Selection selectionAt(const Figure& figure, const View& view, const Arrangement& arrangement,
                                    Point point);

} // namespace warplens
