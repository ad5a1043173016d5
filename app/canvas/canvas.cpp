#include "app/canvas/canvas.hpp"

#include "app/canvas/qt_surface.hpp"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <utility>

namespace warplens {
namespace {

constexpr double largestFittedCell = 48;
constexpr double largestCell = 160;
constexpr double leastOnScreen = 80;

bool haveSameGrids(const Figure& left, const Figure& right) {
    return std::ranges::equal(left.grids, right.grids, {}, &Grid::extent, &Grid::extent);
}

} // namespace

Canvas::Canvas(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(320, 200);
    setAccessibleName(tr("Figure"));
}

void Canvas::display(std::shared_ptr<const Figure> figure, View view) {
    if (figure != m_figure) {
        if (!m_figure || !figure || !haveSameGrids(*m_figure, *figure)) {
            m_cellHeight.reset();
        }
        hover({});
    }
    m_figure = std::move(figure);
    m_view = std::move(view);
    rearrange();
}

void Canvas::fit() {
    m_cellHeight.reset();
    rearrange();
}

void Canvas::rearrange() {
    if (!m_figure) {
        update();
    } else if (m_cellHeight) {
        m_arrangement = arrange(*m_figure, m_view, *m_cellHeight);
        moveTo(m_origin);
    } else {
        const QSizeF room = size();
        m_arrangement = arrangeToFit(*m_figure, m_view, {room.width(), room.height()}, largestFittedCell);
        moveTo({std::max(0.0, room.width() - m_arrangement.size.width) / 2,
                std::max(0.0, room.height() - m_arrangement.size.height) / 2});
    }
}

void Canvas::moveTo(QPointF origin) {
    const auto within = [](double position, double figureLength, double room) {
        return std::round(
            std::clamp(position, leastOnScreen - figureLength, std::max(leastOnScreen, room - leastOnScreen)));
    };
    m_origin = {within(origin.x(), m_arrangement.size.width, width()),
                within(origin.y(), m_arrangement.size.height, height())};
    m_picture = {};
    update();
}

void Canvas::zoomBy(double factor) {
    zoomAt(QRectF(rect()).center(), factor);
}

void Canvas::zoomAt(QPointF anchor, double factor) {
    if (!m_figure) {
        return;
    }
    const QSizeF room = size();
    const double fitted = arrangeToFit(*m_figure, m_view, {room.width(), room.height()}, largestFittedCell).cell.height;
    m_cellHeight = std::clamp(m_cellHeight.value_or(m_arrangement.cell.height) * factor, fitted / 2, largestCell);
    const Arrangement before = std::exchange(m_arrangement, arrange(*m_figure, m_view, *m_cellHeight));
    const Point moved =
        correspondingPoint(before, m_arrangement, {anchor.x() - m_origin.x(), anchor.y() - m_origin.y()});
    moveTo(anchor - QPointF(moved.x, moved.y));
}

void Canvas::reveal(const CellRef& ref) {
    if (const QRectF cell = rectOfCell(ref); !QRectF(rect()).contains(cell)) {
        m_cellHeight = m_cellHeight.value_or(m_arrangement.cell.height);
        moveTo(m_origin + QRectF(rect()).center() - cell.center());
    }
}

QRectF Canvas::rectOfCell(const CellRef& ref) const {
    const Rect cell = rectOf(*m_figure, m_arrangement, ref);
    return QRectF(cell.x, cell.y, cell.width, cell.height).translated(m_origin);
}

Scene Canvas::scene() const {
    const QSizeF room = size();
    return {*m_figure,
            m_view,
            m_arrangement,
            {-m_origin.x(), -m_origin.y(), room.width(), room.height()},
            devicePixelRatioF()};
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!m_figure) {
        painter.fillRect(rect(), QColor::fromRgb(colours::paper));
        return;
    }
    const double ratio = devicePixelRatioF();
    const Point origin{m_origin.x(), m_origin.y()};
    if (m_picture.size() != size() * ratio) {
        m_picture = QImage(size() * ratio, QImage::Format_RGB32);
        m_picture.fill(QColor::fromRgb(colours::paper));
        QPainter picturePainter(&m_picture);
        QtSurface surface(picturePainter, ratio, origin);
        drawFigure(surface, scene());
    }
    painter.scale(1 / ratio, 1 / ratio);
    painter.drawImage(0, 0, m_picture);
    QtSurface overlay(painter, ratio, origin);
    drawHighlight(overlay, scene(), m_hovered);
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
    rearrange();
}

void Canvas::wheelEvent(QWheelEvent* event) {
    constexpr double oneNotch = 120;
    zoomAt(event->position(), std::pow(1.2, event->angleDelta().y() / oneNotch));
    hover(selectionUnder(event->position()));
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) {
        m_pressedAt = event->position();
    }
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    if (!m_pressedAt || !m_figure) {
        hover(selectionUnder(event->position()));
        return;
    }
    const QPointF travel = event->position() - *m_pressedAt;
    if (m_isDragging || travel.manhattanLength() >= QApplication::startDragDistance()) {
        m_isDragging = true;
        m_pressedAt = event->position();
        m_cellHeight = m_cellHeight.value_or(m_arrangement.cell.height);
        setCursor(Qt::ClosedHandCursor);
        moveTo(m_origin + travel);
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    if (m_pressedAt && !m_isDragging && event->button() == Qt::LeftButton) {
        const Selection selection = selectionUnder(event->position());
        Q_EMIT picked(selection == m_view.selection ? Selection() : selection);
    }
    m_pressedAt.reset();
    m_isDragging = false;
    unsetCursor();
}

void Canvas::leaveEvent(QEvent* /*event*/) {
    hover({});
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) {
        Q_EMIT picked({});
    } else {
        QWidget::keyPressEvent(event);
    }
}

Selection Canvas::selectionUnder(QPointF position) const {
    position -= m_origin;
    return m_figure ? selectionAt(*m_figure, m_arrangement, {position.x(), position.y()}) : Selection();
}

void Canvas::hover(const Selection& selection) {
    if (std::exchange(m_hovered, selection) != selection) {
        Q_EMIT hovered(selection);
        update();
    }
}

} // namespace warplens
