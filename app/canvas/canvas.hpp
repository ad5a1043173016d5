#pragma once

#include "core/drawing/scene.hpp"

#include <QImage>
#include <QWidget>

#include <memory>
#include <optional>

namespace warplens {

/// Shows a figure, with zoom and pan, and turns pixels into selections.
class Canvas : public QWidget {
    Q_OBJECT

public:
    explicit Canvas(QWidget* parent = nullptr);

    /// Keeps the zoom and the place while the grids keep their sizes.
    void display(std::shared_ptr<const Figure> figure, View view);

    /// Fits the figure to the widget, now and whenever either changes, until the user zooms or pans.
    void fit();
    void zoomBy(double factor);
    /// Pans, if need be, so that the cell is on screen.
    void reveal(const CellRef& ref);

    /// In widget coordinates.
    [[nodiscard]] QRectF rectOfCell(const CellRef& ref) const;
    [[nodiscard]] const Arrangement& arrangement() const { return m_arrangement; }

Q_SIGNALS:
    void hovered(const warplens::Selection& selection);
    void picked(const warplens::Selection& selection);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void zoomAt(QPointF anchor, double factor);
    void rearrange();
    void moveTo(QPointF origin);
    void hover(const Selection& selection);
    [[nodiscard]] Selection selectionUnder(QPointF position) const;
    [[nodiscard]] Scene scene() const;

    std::shared_ptr<const Figure> m_figure;
    View m_view;
    Arrangement m_arrangement;
    std::optional<double> m_cellHeight; ///< The user's zoom; absent while fitting.
    QPointF m_origin;
    QImage m_picture; ///< The figure as last drawn; hovering paints over it. Null when out of date.
    Selection m_hovered;
    std::optional<QPointF> m_pressedAt;
    bool m_isDragging = false;
};

} // namespace warplens
