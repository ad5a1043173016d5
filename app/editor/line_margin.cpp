#include "app/editor/line_margin.hpp"

#include "app/widgets/fonts.hpp"

#include <QPainter>

namespace warplens {
namespace {

constexpr int paddingPx = 6;

} // namespace

LineMargin::LineMargin(SourceEditor& editor, const char* name) : QWidget(&editor), m_editor(editor) {
    setObjectName(name);
    setFont(embeddedFont(Font::Regular, 11));
    resize(0, 0);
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

void LineMargin::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    m_editor.forEachVisibleLine([&](int line, const QRectF& place) {
        const auto [text, colour] = m_remarkOn ? m_remarkOn(line) : LineMarks::Remark();
        const int room = width() - paddingPx;
        painter.setPen(colour.isValid() ? colour : palette().placeholderText().color());
        painter.drawText(QRectF(0, place.top(), room, m_editor.fontMetrics().lineSpacing()),
                         Qt::AlignRight | Qt::AlignVCenter, fontMetrics().elidedText(text, Qt::ElideRight, room));
    });
}

} // namespace warplens
