#include "app/canvas/canvas.hpp"

#include "app/canvas/pixel_surface.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/navigation.hpp"

#include <QApplication>
#include <QMouseEvent>
#include <QPaintEngine>
#include <QPainter>
#include <QtMath>

#include <cmath>
#include <utility>

namespace warplens {
namespace {

Point pointOf(QPointF point) {
    return {point.x(), point.y()};
}

/// The window's own pixels under `area`, if the painter may write to all of them and they are ordinary ones; else null.
/// Drawing there saves a copy that takes as long as the drawing.
QImage pixelsBehind(const QPainter& painter, const QRect& area) {
    const QPaintEngine* const engine = painter.paintEngine();
    if (engine == nullptr || engine->type() != QPaintEngine::Raster ||
        engine->paintDevice()->devType() != QInternal::Image) {
        return {};
    }
    const auto& window = *static_cast<const QImage*>(engine->paintDevice());
    const QRegion clip = engine->systemClip();
    const QRect place = clip.boundingRect();
    const QRectF wanted = painter.deviceTransform().mapRect(QRectF(area));
    const bool isWhole = clip.rectCount() == 1 && window.rect().contains(place) &&
                         QRectF(place).contains(wanted.adjusted(0.51, 0.51, -0.51, -0.51)) &&
                         wanted.adjusted(-0.51, -0.51, 0.51, 0.51).contains(place);
    if (!isWhole ||
        (window.format() != QImage::Format_RGB32 && window.format() != QImage::Format_ARGB32_Premultiplied)) {
        return {};
    }
    // The painter is writing to this image, so it is not shared, and bits() would only try to detach it.
    uchar* const corner = const_cast<uchar*>(window.constScanLine(place.y())) + place.x() * sizeof(QRgb);
    return {corner, place.width(), place.height(), window.bytesPerLine(), QImage::Format_RGB32};
}

std::optional<Cell> stepFor(int key) {
    constexpr std::int64_t page = 8;
    constexpr std::int64_t allTheWay = std::int64_t{1} << 32;
    switch (key) {
    case Qt::Key_Left:
        return Cell{0, -1};
    case Qt::Key_Right:
        return Cell{0, 1};
    case Qt::Key_Up:
        return Cell{-1, 0};
    case Qt::Key_Down:
        return Cell{1, 0};
    case Qt::Key_PageUp:
        return Cell{-page, 0};
    case Qt::Key_PageDown:
        return Cell{page, 0};
    case Qt::Key_Home:
        return Cell{0, -allTheWay};
    case Qt::Key_End:
        return Cell{0, allTheWay};
    default:
        return std::nullopt;
    }
}

} // namespace

Canvas::Canvas(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(240, 200);
    setAccessibleName(tr("Figure"));
}

void Canvas::display(std::shared_ptr<const Figure> figure, View view, const std::optional<Viewpoint>& viewpoint) {
    const bool isOtherFigure = figure != m_camera.figure();
    if (figure) {
        setAccessibleDescription(
            QString::fromStdString(view.selection.cell ? statusLine(*figure, view.selection) : figure->title));
    }
    m_camera.show(std::move(figure), std::move(view), viewpoint);
    if (isOtherFigure) {
        hover({});
    }
    redraw();
}

void Canvas::setPlaceholder(const QString& text) {
    m_placeholder = text;
    update();
}

void Canvas::setStale(bool isStale) {
    if (std::exchange(m_isStale, isStale) != isStale) {
        update();
    }
}

void Canvas::highlight(const Selection& selection) {
    if (std::exchange(m_hovered, selection) != selection) {
        update();
    }
}

void Canvas::follow(const std::optional<Viewpoint>& viewpoint) {
    m_camera.setViewpoint(viewpoint);
    redraw();
}

void Canvas::redraw() {
    Q_EMIT arranged();
    update();
}

void Canvas::afterMove() {
    Q_EMIT moved();
    redraw();
}

void Canvas::fit() {
    m_camera.setViewpoint(std::nullopt);
    afterMove();
}

void Canvas::zoomBy(double factor) {
    m_camera.zoomBy(factor);
    afterMove();
}

void Canvas::zoomTo(Detail detail) {
    m_camera.zoomTo(cellHeightFor(detail));
    afterMove();
}

void Canvas::reveal(const CellRef& ref) {
    m_camera.reveal(ref);
    afterMove();
}

void Canvas::goTo(const CellRef& ref) {
    m_camera.goTo(ref);
    afterMove();
}

QRectF Canvas::rectOfCell(const CellRef& ref) const {
    const Rect cell = rectOf(*m_camera.figure(), m_camera.arrangement(), ref);
    return {cell.x, cell.y, cell.width, cell.height};
}

bool Canvas::event(QEvent* event) {
    if (event->type() == QEvent::NativeGesture) {
        if (const auto* const pinch = static_cast<QNativeGestureEvent*>(event);
            pinch->gestureType() == Qt::ZoomNativeGesture) {
            m_camera.zoomAt(pointOf(pinch->position()), 1 + pinch->value());
            afterMove();
            return true;
        }
    }
    return QWidget::event(event);
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!m_camera.figure()) {
        const Colours& colours = coloursOf(m_camera.view().theme);
        painter.fillRect(rect(), QColor::fromRgb(colours.paper));
        painter.setPen(QColor::fromRgb(colours.muted));
        painter.drawText(rect().marginsRemoved(QMargins(1, 0, 1, 0) * std::max(24, (width() - 520) / 2)),
                         Qt::AlignCenter | Qt::TextWordWrap, m_placeholder);
        return;
    }
    const double ratio = devicePixelRatioF();
    const auto drawInto = [&](QImage& image) {
        PixelSurface surface(image, ratio, m_faces);
        m_camera.draw(surface, ratio, m_hovered);
    };
    QColor veil = QColor::fromRgb(coloursOf(m_camera.view().theme).paper);
    veil.setAlphaF(0.68F);
    if (QImage screen = pixelsBehind(painter, rect()); !screen.isNull()) {
        drawInto(screen);
    } else {
        QImage picture(qCeil(width() * ratio), qCeil(height() * ratio), QImage::Format_RGB32);
        drawInto(picture);
        picture.setDevicePixelRatio(ratio);
        painter.drawImage(0, 0, picture);
    }
    if (m_isStale) {
        painter.fillRect(rect(), veil);
    }
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
    m_camera.resize({static_cast<double>(width()), static_cast<double>(height())});
    afterMove();
}

void Canvas::wheelEvent(QWheelEvent* event) {
    constexpr double oneNotch = 120;
    const QPointF turn = event->angleDelta();
    if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(turn.x()) > std::abs(turn.y())) {
        m_camera.panBy(pointOf(turn / 2));
    } else {
        m_camera.zoomAt(pointOf(event->position()), std::pow(1.2, turn.y() / oneNotch));
    }
    afterMove();
    hover(m_camera.selectionAt(pointOf(event->position())));
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) {
        m_pressedAt = event->position();
    }
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    const Point position = pointOf(event->position());
    if (!m_pressedAt) {
        const LegendEntry* const entry = legendEntryAt(m_camera.arrangement(), position);
        setCursor(entry != nullptr && (entry->thread || entry->warp) ? Qt::PointingHandCursor : Qt::ArrowCursor);
        hover(m_camera.selectionAt(position));
        return;
    }
    const QPointF travel = event->position() - *m_pressedAt;
    if (m_isDragging || travel.manhattanLength() >= QApplication::startDragDistance()) {
        if (!std::exchange(m_isDragging, true)) {
            setCursor(Qt::ClosedHandCursor);
            hover({});
        }
        const QPoint whole = travel.toPoint();
        m_pressedAt = m_pressedAt.value_or(QPointF()) + whole;
        m_camera.panBy(pointOf(whole));
        afterMove();
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    if (m_pressedAt && !m_isDragging && event->button() == Qt::LeftButton) {
        const Point position = pointOf(event->position());
        const Selection selection = m_camera.selectionAt(position);
        m_clickedCell = selection.cell;
        if (const LegendEntry* entry = legendEntryAt(m_camera.arrangement(), position);
            entry != nullptr && entry->warp) {
            Q_EMIT warpPicked(*entry->warp);
        } else {
            Q_EMIT picked(selection == m_camera.view().selection ? Selection() : selection);
        }
    }
    m_pressedAt.reset();
    m_isDragging = false;
    unsetCursor();
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<CellRef> cell = std::exchange(m_clickedCell, std::nullopt);
    if (cell && event->button() == Qt::LeftButton && m_camera.figure() &&
        cell->grid < m_camera.figure()->grids.size()) {
        Q_EMIT gridDoubleClicked(cell->grid);
    }
}

void Canvas::leaveEvent(QEvent* /*event*/) {
    hover({});
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    const std::optional<Cell> by = stepFor(event->key());
    if (by && m_camera.figure() && !event->modifiers().testFlag(Qt::ControlModifier)) {
        step(*by, event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (event->key() == Qt::Key_Escape) {
        Q_EMIT picked({});
    } else {
        QWidget::keyPressEvent(event);
    }
}

void Canvas::step(Cell by, bool pans) {
    constexpr double panStep = 64;
    if (pans) {
        m_camera.panBy({-panStep * static_cast<double>(by.col), -panStep * static_cast<double>(by.row)});
        afterMove();
        return;
    }
    const Selection next = stepped(*m_camera.figure(), m_camera.placement(), m_camera.view().selection, by);
    Q_EMIT picked(next);
    if (next.cell) {
        reveal(*next.cell);
    }
    hover(next);
}

void Canvas::hover(const Selection& selection) {
    if (selection != m_hovered) {
        highlight(selection);
        Q_EMIT hovered(selection);
    }
}

} // namespace warplens
