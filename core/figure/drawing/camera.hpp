#pragma once

#include "core/figure/drawing/scene.hpp"

#include <memory>
#include <optional>

namespace warplens {

/// What a view of `viewpoint`'s size shows from there. Some of the figure always stays in it.
[[nodiscard]] Arrangement arrangeAt(const Figure& figure, const View& view, const Fit& fit, const Viewpoint& viewpoint);

/// The zoom and the place of a figure in a room of pixels. It fits the figure until it is zoomed or panned.
class Camera {
public:
    void show(std::shared_ptr<const Figure> figure, View view, const std::optional<Viewpoint>& viewpoint = {});
    void resize(Size room);
    /// Nothing means to fit.
    void setViewpoint(const std::optional<Viewpoint>& viewpoint);

    /// What is at `anchor` stays there.
    void zoomAt(Point anchor, double factor);
    /// About the selection if that is in view, else about the middle.
    void zoomBy(double factor);
    /// The same, until the cells are `height` high. From a fitted figure it goes to the start of the main grid.
    void zoomTo(double height);
    void panBy(Point travel);
    /// Pans, if need be, so that the cell is in view and clear of the rulers.
    void reveal(const CellRef& ref);
    /// Zooms in, if need be, until cells have labels, and puts this one in the middle.
    void goTo(const CellRef& ref);

    [[nodiscard]] const std::shared_ptr<const Figure>& figure() const { return m_figure; }
    [[nodiscard]] const View& view() const { return m_view; }
    [[nodiscard]] const std::optional<Viewpoint>& viewpoint() const { return m_viewpoint; }
    [[nodiscard]] const Arrangement& arrangement() const { return m_arrangement; }
    /// Where the grids stand among each other in this room.
    [[nodiscard]] Placement placement() const { return m_fit.placement(); }
    [[nodiscard]] Selection selectionAt(Point point) const;

    /// Needs a figure.
    void draw(Surface& surface, double pixelsPerUnit, const Selection& hovered);

private:
    [[nodiscard]] bool hasCells() const { return m_figure && !m_figure->grids.empty(); }
    [[nodiscard]] Point middle() const { return {m_room.width / 2, m_room.height / 2}; }
    [[nodiscard]] double cellHeight() const;
    [[nodiscard]] Size cellOf(std::size_t grid, double figureCellHeight) const;
    [[nodiscard]] Point pivot() const;
    /// `point` in the rows and columns of the nearest grid.
    [[nodiscard]] Viewpoint placeAt(Point point) const;
    void rearrange();

    std::shared_ptr<const Figure> m_figure;
    View m_view;
    Size m_room{1, 1};
    std::optional<Viewpoint> m_viewpoint;
    Fit m_fit;
    Arrangement m_arrangement;
    /// The last zoom's anchor. Finding it anew at each step would let rounding move it by many cells.
    struct Anchor {
        Point cursor;
        Point point;
        Viewpoint place;
    };
    std::optional<Anchor> m_anchor;
    SampleCache m_samples;
};

} // namespace warplens
