#pragma once

#include "app/canvas/glyphs.hpp"
#include "core/figure/drawing/camera.hpp"

#include <QWidget>

#include <memory>
#include <optional>

namespace warplens {

/// Shows a figure, and turns the mouse and the keys into moves of its camera and into selections.
class Canvas : public QWidget {
    Q_OBJECT

public:
    explicit Canvas(QWidget* parent = nullptr);

    void display(std::shared_ptr<const Figure> figure, View view, const std::optional<Viewpoint>& viewpoint);
    /// Shown while there is no figure.
    void setPlaceholder(const QString& text);
    /// Fades the figure, to say that it is not that of the present source.
    void setStale(bool isStale);
    /// Outlines what another widget points at.
    void highlight(const Selection& selection);
    /// Takes over another canvas's place, without a signal.
    void follow(const std::optional<Viewpoint>& viewpoint);

    /// Fits the figure to the widget, now and whenever either changes, until the user zooms or pans.
    void fit();
    void zoomBy(double factor);
    void zoomTo(Detail detail);
    void reveal(const CellRef& ref);
    void goTo(const CellRef& ref);

    [[nodiscard]] const Camera& camera() const { return m_camera; }
    /// In widget coordinates.
    [[nodiscard]] QRectF rectOfCell(const CellRef& ref) const;

Q_SIGNALS:
    void hovered(const warplens::Selection& selection);
    void picked(const warplens::Selection& selection);
    void warpPicked(int warp);
    void gridDoubleClicked(std::size_t grid);
    /// The user zoomed or panned.
    void moved();
    /// The cells may have another size.
    void arranged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void redraw();
    void afterMove();
    void hover(const Selection& selection);
    void step(Cell by, bool pans);

    Camera m_camera;
    Faces m_faces;

    QString m_placeholder;
    Selection m_hovered;
    std::optional<QPointF> m_pressedAt;
    /// The first click of two may open the inspector, and so move the grid from under the second.
    std::optional<CellRef> m_clickedCell;
    bool m_isDragging = false;
    bool m_isStale = false;
};

} // namespace warplens
