#include "app/editor/line_margin.hpp"

#include "app/widgets/fonts.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace warplens {
namespace {

constexpr int paddingPx = 6;

} // namespace

LineMargin::LineMargin(SourceEditor& editor, const char* name) : QWidget(&editor), m_editor(editor) {
    setObjectName(name);
    setFont(embeddedFont(Font::Regular, 11));
    resize(0, 0);
    setMouseTracking(true);
    connect(&editor, &QPlainTextEdit::updateRequest, this, [this](const QRect& rect, int scrolled) {
        if (scrolled != 0 || rect.width() > paddingPx * 4) { // More than the caret has changed.
            update();
        }
    });
}

void LineMargin::fill(std::function<LineMarks::Remark(int)> remarkOn, const QString& widest) {
    m_remarkOn = std::move(remarkOn);
    m_wantedWidth = widest.isEmpty() ? 0 : fontMetrics().horizontalAdvance(widest) + 3 * paddingPx;
    update();
}

int LineMargin::clickableLineAt(double y) const {
    int found = 0;
    m_editor.forEachVisibleLine([&](int line, const QRectF& place) {
        found = y >= place.top() && y < place.bottom() && m_remarkOn && !m_remarkOn(line).tip.isEmpty() ? line : found;
    });
    return found;
}

bool LineMargin::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* const help = static_cast<QHelpEvent*>(event);
    const int line = clickableLineAt(help->pos().y());
    QToolTip::showText(help->globalPos(), line > 0 ? m_remarkOn(line).tip : QString(), this);
    return true;
}

void LineMargin::mouseMoveEvent(QMouseEvent* event) {
    setCursor(clickableLineAt(event->position().y()) > 0 ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void LineMargin::mousePressEvent(QMouseEvent* event) {
    if (const int line = clickableLineAt(event->position().y()); line > 0 && event->button() == Qt::LeftButton) {
        Q_EMIT clicked(line);
    }
}

void LineMargin::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    m_editor.forEachVisibleLine([&](int line, const QRectF& place) {
        const auto [text, colour, tip] = m_remarkOn ? m_remarkOn(line) : LineMarks::Remark();
        const int room = width() - paddingPx;
        QFont own = font();
        own.setUnderline(colour.isValid() && !tip.isEmpty());
        painter.setFont(own);
        painter.setPen(colour.isValid() ? colour : palette().placeholderText().color());
        painter.drawText(QRectF(0, place.top(), room, m_editor.fontMetrics().lineSpacing()),
                         Qt::AlignRight | Qt::AlignVCenter,
                         fontMetrics().elidedText(text, Qt::ElideRight, room - paddingPx));
    });
}

} // namespace warplens
