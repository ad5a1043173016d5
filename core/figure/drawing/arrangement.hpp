#pragma once

#include "core/figure/drawing/fitting.hpp"
#include "core/figure/drawing/header.hpp"
#include "core/figure/model/selection.hpp"

#include <vector>

namespace warplens {

/// How one grid is drawn at a zoom.
struct GridLook {
    bool isShown = false;
    Size cell{1, 1};
    double titleWidth = 0; ///< What its title may take, if that is more than its cells do.
    LabelStyle labels;
    BlockLabelStyle blockLabels;

    [[nodiscard]] double cellSide() const { return std::min(cell.width, cell.height); }
};

/// Where everything of a figure goes. Zooming changes the size of the cells; titles, rulers and legend keep theirs.
struct Arrangement {
    Size cell; ///< Of the grids that are neither smaller than the rest nor stretched.
    double magnification = 1;
    double minTextSize = minLegiblePx;
    Detail detail = Detail::Lanes;
    ColourBy colourBy = ColourBy::Thread; ///< Never Auto.
    std::vector<Rect> grids;              ///< The cells of each grid, without title and rulers. Empty if left out.
    std::vector<GridLook> looks;          ///< For each grid.
    Legend legend;
    Header header;
    Header floatingLegend; ///< Stands over the cells while the header is out of view.
    Rect bounds;

    [[nodiscard]] bool shows(std::size_t grid) const { return grid < looks.size() && looks[grid].isShown; }
    /// The shorter side of a grid's cells, as the reader sees it.
    [[nodiscard]] double cellPx(std::size_t grid) const { return looks[grid].cellSide() * magnification; }
    void moveBy(Point travel);
};

/// Fits the grids and the header to `room`. Where titles alone need more than that, the figure overflows it.
[[nodiscard]] Fit fitFigure(const Figure& figure, const View& view, const Room& room);

/// From the origin, at the fitted size or with cells `cellHeight` high.
[[nodiscard]] Arrangement arrange(const Figure& figure, const View& view, const Fit& fit,
                                  std::optional<double> cellHeight = {});

[[nodiscard]] Rect rectOf(const Figure& figure, const Arrangement& arrangement, const Region& region);
[[nodiscard]] Rect rectOf(const Figure& figure, const Arrangement& arrangement, const CellRef& ref);

/// Null if `point` is on none.
[[nodiscard]] const LegendEntry* legendEntryAt(const Arrangement& arrangement, Point point);

/// What pointing at `point` selects: a cell, a thread of the legend, or nothing. Of a cell's owners it takes the first
/// that is in focus, or the one whose band it is.
[[nodiscard]] Selection selectionAt(const Figure& figure, const View& view, const Arrangement& arrangement,
                                    Point point);

} // namespace warplens
