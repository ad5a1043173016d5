#include "app/editor/find_bar.hpp"

#include "app/widgets/appearance.hpp"

#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QToolButton>

namespace warplens {

FindBar::FindBar(QPlainTextEdit& editor) : m_editor(editor), m_text(new QLineEdit), m_count(new QLabel) {
    setObjectName("findBar");
    setAttribute(Qt::WA_StyledBackground);
    m_text->setObjectName("find");
    m_text->setAccessibleName(tr("Text to find"));
    m_text->setPlaceholderText(tr("Find"));
    m_count->setObjectName("findCount");
    m_count->setProperty("quiet", true);
    QToolButton* const previous = flatButton("findPrevious", "↑", tr("Previous (Shift+Enter)"));
    QToolButton* const next = flatButton("findNext", "↓", tr("Next (Enter)"));
    QToolButton* const close = flatButton("findClose", "×", tr("Close (Esc)"));
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(6, 4, 4, 3);
    row->setSpacing(4);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_text, m_count, previous, next, close}) {
        row->addWidget(widget);
    }
    hide();

    connect(m_text, &QLineEdit::textEdited, this, [this] { search(Direction::Here); });
    connect(previous, &QToolButton::clicked, this, [this] { search(Direction::Previous); });
    connect(next, &QToolButton::clicked, this, [this] { search(Direction::Next); });
    connect(close, &QToolButton::clicked, this, [this] {
        m_editor.setFocus();
        hide();
    });
}

void FindBar::open() {
    if (const QString selected = m_editor.textCursor().selectedText();
        !selected.isEmpty() && !selected.contains(QChar::ParagraphSeparator)) {
        m_text->setText(selected);
    }
    show();
    m_text->setFocus();
    m_text->selectAll();
}

void FindBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        search(event->modifiers().testFlag(Qt::ShiftModifier) ? Direction::Previous : Direction::Next);
    } else if (event->key() == Qt::Key_Escape) {
        m_editor.setFocus();
        hide();
    } else {
        QWidget::keyPressEvent(event);
    }
}

void FindBar::search(Direction direction) {
    const QString wanted = m_text->text();
    const QString all = m_editor.document()->toRawText();
    QTextCursor cursor = m_editor.textCursor();
    const int start = cursor.selectionStart();
    qsizetype at =
        direction == Direction::Previous
            ? all.first(start).lastIndexOf(wanted, -1, Qt::CaseInsensitive)
            : all.indexOf(wanted, direction == Direction::Here ? start : cursor.selectionEnd(), Qt::CaseInsensitive);
    if (at < 0) {
        at = direction == Direction::Previous ? all.lastIndexOf(wanted, -1, Qt::CaseInsensitive)
                                              : all.indexOf(wanted, 0, Qt::CaseInsensitive);
    }
    if (wanted.isEmpty() || at < 0) {
        m_count->setText(wanted.isEmpty() ? QString() : tr("Not found"));
        return;
    }
    m_count->setText(tr("%1 of %2")
                         .arg(all.first(at).count(wanted, Qt::CaseInsensitive) + 1)
                         .arg(all.count(wanted, Qt::CaseInsensitive)));
    cursor.setPosition(static_cast<int>(at));
    cursor.setPosition(static_cast<int>(at + wanted.size()), QTextCursor::KeepAnchor);
    m_editor.setTextCursor(cursor);
    m_editor.centerCursor();
}

} // namespace warplens
