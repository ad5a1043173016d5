#include "app/panels/kernel/named_field.hpp"

#include "app/widgets/fonts.hpp"

#include <QEvent>
#include <QFontMetrics>
#include <QPainter>
#include <QStyle>

namespace warplens {
namespace {

constexpr int fieldHeightPx = 24;
constexpr int fieldGapPx = 4;
constexpr int namePaddingPx = 6;
constexpr int maxNameWidthPx = 130;
constexpr int minColumnPx = 35;

QFont nameFont() {
    return embeddedFont(Font::Bold, 11);
}

} // namespace

NamedField::NamedField(const QString& objectName, const QString& name) {
    const QFontMetrics metrics(nameFont());
    m_label = metrics.elidedText(name, Qt::ElideMiddle, maxNameWidthPx);
    setObjectName(objectName);
    setAccessibleName(name);
    setProperty("named", true);
    setFont(embeddedFont(Font::Regular, 12));
    setTextMargins(metrics.horizontalAdvance(m_label) + namePaddingPx + 2, 0, 0, 0);
}

void NamedField::fill(const std::string& text, const std::string& guess, const std::string& widest) {
    if (!isModified() && this->text().toStdString() != text) {
        setText(QString::fromStdString(text));
        setCursorPosition(0);
    }
    setPlaceholderText(QString::fromStdString(guess));
    restyle("guessed", text.empty() && !guess.empty());
    const auto widthOf = [this](const std::string& one) {
        return fontMetrics().horizontalAdvance(QString::fromStdString(one));
    };
    m_textWidthPx = std::max({widthOf(text.empty() ? guess : text), widthOf(widest), widthOf("000")});
    updateGeometry();
}

std::string NamedField::take() {
    setModified(false);
    return text().trimmed().toStdString();
}

void NamedField::restyle(const char* state, bool isOn) {
    if (property(state).toBool() != isOn) {
        setProperty(state, isOn);
        style()->unpolish(this);
        style()->polish(this);
    }
}

QSize NamedField::sizeHint() const {
    return {textMargins().left() + m_textWidthPx + 2 * namePaddingPx, fieldHeightPx};
}

void NamedField::paintEvent(QPaintEvent* event) {
    QLineEdit::paintEvent(event);
    QPainter painter(this);
    painter.setFont(nameFont());
    painter.setPen(palette().text().color());
    painter.drawText(rect().adjusted(namePaddingPx, 0, 0, 0), Qt::AlignVCenter, m_label);
}

FieldRows::FieldRows() {
    QSizePolicy policy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

void FieldRows::add(NamedField* field) {
    field->setParent(this);
    field->show();
    m_fields.append(field);
}

void FieldRows::clear() {
    for (NamedField* field : std::exchange(m_fields, {})) {
        field->blockSignals(true); // Losing the focus would finish its editing.
        delete field;
    }
}

QList<QRect> FieldRows::placesIn(int width) const {
    const int columns = std::max(1, (width + fieldGapPx) / (minColumnPx + fieldGapPx));
    const int pitch = std::max(1, (width + fieldGapPx) / columns);
    QList<QRect> places;
    QPoint next;
    for (const NamedField* field : m_fields) {
        const int span = std::min(columns, (field->sizeHint().width() + fieldGapPx + pitch - 1) / pitch);
        if (field->isHidden()) {
            places.append(QRect());
            continue;
        }
        next = next.x() + span > columns ? QPoint(0, next.y() + 1) : next;
        places.append(
            {next.x() * pitch, next.y() * (fieldHeightPx + fieldGapPx), span * pitch - fieldGapPx, fieldHeightPx});
        next.rx() += span;
    }
    return places;
}

int FieldRows::heightForWidth(int width) const {
    int height = 0;
    for (const QRect& place : placesIn(width)) {
        height = std::max(height, place.y() + place.height());
    }
    return height;
}

bool FieldRows::event(QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest || event->type() == QEvent::Show) {
        for (qsizetype i = 0; const QRect& place : placesIn(width())) {
            m_fields[i++]->setGeometry(place);
        }
        if (height() != heightForWidth(width())) {
            updateGeometry();
        }
    }
    return QWidget::event(event);
}

} // namespace warplens
