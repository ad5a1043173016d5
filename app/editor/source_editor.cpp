#include "app/editor/source_editor.hpp"

#include "app/editor/highlighter.hpp"
#include "app/editor/line_margin.hpp"
#include "app/widgets/fonts.hpp"

#include <QCompleter>
#include <QHeaderView>
#include <QMimeData>
#include <QScrollBar>
#include <QStandardItemModel>
#include <QTextBlock>
#include <QTreeView>
#include <QtMath>

#include <algorithm>

namespace warplens {
namespace {

QTextCursor cursorOver(QTextDocument* document, qsizetype first, qsizetype end) {
    QTextCursor cursor(document);
    const auto within = [&](qsizetype place) {
        return static_cast<int>(std::clamp<qsizetype>(place, 0, document->characterCount() - 1));
    };
    cursor.setPosition(within(first));
    cursor.setPosition(within(end), QTextCursor::KeepAnchor);
    return cursor;
}

} // namespace

SourceEditor::SourceEditor(const Vocabulary& vocabulary)
    : m_vocabulary(vocabulary), m_highlighter(new Highlighter(document(), vocabulary)),
      m_numbers(new LineMargin(*this, "lineNumbers")), m_remarks(new LineMargin(*this, "lineRemarks")) {
    setObjectName("source");
    setAccessibleName(tr("Source"));
    setPlaceholderText(
        tr("Paste C++, Python or what CuTe printed, or type an atom's name, a PTX instruction or a layout"));
    setFont(embeddedFont(Font::Mono, 12));
    setTabChangesFocus(true);
    setTabStopDistance(fontMetrics().horizontalAdvance("    "));
    document()->setDocumentMargin(6);
    document()->clearUndoRedoStacks();
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &SourceEditor::showMarks);
    connect(m_remarks, &LineMargin::clicked, this, &SourceEditor::remarkClicked);
    numberLines();
    connect(this, &QPlainTextEdit::blockCountChanged, this, [this] {
        numberLines();
        placeMargins();
    });
}

QString SourceEditor::text() const {
    // toPlainText() would also change no-break spaces, and so the text of a file that was only opened.
    return document()->toRawText().replace(QChar::ParagraphSeparator, '\n');
}

std::string SourceEditor::source() const {
    return text().toStdString();
}

void SourceEditor::replaceSource(const std::string& source) {
    const QString before = text();
    const QString after = QString::fromStdString(source);
    if (before.isEmpty() && !document()->isUndoAvailable()) {
        setPlainText(after);
        return;
    }
    qsizetype same = std::ranges::mismatch(before, after).in1 - before.begin();
    same -= same > 0 && before[same - 1].isHighSurrogate() ? 1 : 0;
    qsizetype tail = std::mismatch(before.rbegin(), before.rend() - same, after.rbegin(), after.rend() - same).first -
                     before.rbegin();
    tail -= tail > 0 && before[before.size() - tail].isLowSurrogate() ? 1 : 0;
    if (before != after) {
        QTextCursor cursor = cursorOver(document(), same, before.size() - tail);
        cursor.beginEditBlock();
        cursor.insertText(after.sliced(same, after.size() - tail - same));
        cursor.endEditBlock();
    }
}

void SourceEditor::setTheme(Theme theme) {
    m_highlighter->setTheme(theme);
}

void SourceEditor::setLanguage(Language language) {
    m_highlighter->setLanguage(language);
}

std::size_t SourceEditor::caret() const {
    return static_cast<std::size_t>(QStringView(text()).left(textCursor().position()).toUtf8().size());
}

void SourceEditor::reveal(Span span) {
    const std::string bytes = source();
    const auto position = [&](std::size_t count) { return QString::fromStdString(bytes.substr(0, count)).size(); };
    setTextCursor(cursorOver(document(), position(span.begin), position(span.end)));
    centerCursor();
}

void SourceEditor::underline(std::span<const Span> spans, const QColor& line, const QColor& background) {
    m_underlines.clear();
    const std::string bytes = spans.empty() ? std::string() : source();
    const auto position = [&](std::size_t count) { return QString::fromStdString(bytes.substr(0, count)).size(); };
    for (const auto& [begin, end] : spans) {
        // An empty span, at the end of the text, marks the character before it.
        QTextEdit::ExtraSelection mark{cursorOver(document(), position(begin) - (begin == end ? 1 : 0), position(end)),
                                       {}};
        mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        mark.format.setUnderlineColor(line);
        mark.format.setBackground(background);
        m_underlines.append(mark);
    }
    showMarks();
}

void SourceEditor::showMarks() {
    QList<QTextEdit::ExtraSelection> marks;
    for (const int line : m_marks ? m_marks->lit : std::vector<std::int32_t>()) {
        if (const QTextBlock block = document()->findBlockByNumber(line - 1); block.isValid()) {
            marks.append({cursorOver(document(), block.position(), block.position() + block.length()), {}});
            marks.back().format.setBackground(m_marks ? m_marks->litColour : QColor());
            marks.back().format.setProperty(QTextFormat::FullWidthSelection, true);
        }
    }
    marks += m_underlines;
    const std::string latin = hasFocus() ? text().toLatin1().toStdString() : std::string();
    const int caret = textCursor().position();
    for (const int at : {caret - 1, caret}) {
        if (const std::optional<std::size_t> other = matchingBracket(latin, at)) {
            for (const qsizetype place : {qsizetype{at}, static_cast<qsizetype>(*other)}) {
                marks.append({cursorOver(document(), place, place + 1), {}});
                marks.back().format.setBackground(palette().mid());
            }
            break;
        }
    }
    setExtraSelections(marks);
}

void SourceEditor::mark(std::optional<LineMarks> marks) {
    if (marks == m_marks) {
        return;
    }
    const bool hasMoved = marks && !marks->lit.empty() && (marks->lit.size() == 1 || marks->isOneLine) &&
                          (!m_marks || m_marks->lit != marks->lit);
    m_marks = std::move(marks);
    const LineMarks shown = m_marks.value_or(LineMarks());
    numberLines();
    QString widest;
    for (const LineMarks::Remark& remark : shown.remarks) {
        widest = remark.text.size() > widest.size() ? remark.text : widest;
    }
    m_remarks->fill([shown](int line) { return shown.remarks.value(line); }, widest);
    placeMargins();
    showMarks();
    if (hasMoved) {
        revealLine(shown.lit.front());
    }
}

void SourceEditor::numberLines() {
    m_numbers->fill([colours = m_marks ? m_marks->numbers : QMap<int, QColor>()](
                        int line) { return LineMarks::Remark{QString::number(line), colours.value(line)}; },
                    QString::number(blockCount()).fill('0'));
}

void SourceEditor::revealLine(int line) {
    const QTextBlock block = document()->findBlockByNumber(line - 1);
    if (block.isValid() && !QRectF(viewport()->rect()).contains(QRectF(cursorRect(QTextCursor(block))))) {
        verticalScrollBar()->setValue(block.firstLineNumber() - verticalScrollBar()->pageStep() / 2);
    }
}

void SourceEditor::forEachVisibleLine(const std::function<void(int, const QRectF&)>& visit) const {
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF place = blockBoundingGeometry(block).translated(contentOffset());
        if (place.top() > viewport()->height()) {
            break;
        }
        visit(block.blockNumber() + 1, place);
    }
}

void SourceEditor::placeMargins() {
    const QMargins margins(m_numbers->wantedWidth(), 0, std::min(m_remarks->wantedWidth(), width() / 3), 0);
    if (margins != viewportMargins()) {
        setViewportMargins(margins);
    }
    const QRect inner = viewport()->geometry();
    m_numbers->setGeometry(inner.left() - margins.left(), inner.top(), margins.left(), inner.height());
    m_remarks->setGeometry(inner.right() + 1, inner.top(), margins.right(), inner.height());
}

void SourceEditor::paintEvent(QPaintEvent* event) {
    const int first = firstVisibleBlock().blockNumber();
    m_highlighter->show(first, first + viewport()->height() / fontMetrics().height() + 1);
    QPlainTextEdit::paintEvent(event);
}

void SourceEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    placeMargins();
    // The launch card takes its room only after the first trace has been marked.
    if (m_marks && m_marks->isOneLine && !m_marks->lit.empty() && !hasFocus() &&
        event->size().height() < event->oldSize().height()) {
        revealLine(m_marks->lit.front());
    }
}

int SourceEditor::comfortableHeight() const {
    const int lines = std::clamp(document()->lineCount(), 1, 10);
    return lines * qCeil(QFontMetricsF(font()).lineSpacing()) + 2 * qCeil(document()->documentMargin());
}

void SourceEditor::complete() {
    setFocus();
    offerCompletions(0);
}

void SourceEditor::offerCompletions(std::size_t leastTyped) {
    const auto caret = static_cast<std::size_t>(textCursor().position());
    const std::string latin = text().toLatin1().toStdString();
    const auto [replaced, choices] = m_vocabulary.complete(latin, caret, m_highlighter->language());
    const bool isWhole =
        std::ranges::count(choices, latin.substr(replaced.begin, replaced.end - replaced.begin), &Completion::word) > 0;
    if (choices.empty() || caret - replaced.begin < leastTyped || (isWhole && leastTyped > 0)) {
        if (m_completer != nullptr) {
            m_completer->popup()->hide();
        }
        return;
    }
    if (m_completer == nullptr) {
        m_choices = new QStandardItemModel(0, 2, this);
        m_completer = new QCompleter(m_choices, this);
        auto* const list = new QTreeView;
        m_completer->setPopup(list);
        m_completer->setWidget(this);
        m_completer->setMaxVisibleItems(10);
        list->setObjectName("completions");
        list->setAccessibleName(tr("Completions"));
        list->setFont(embeddedFont(Font::Mono, 12));
        list->setHeaderHidden(true);
        list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        list->setRootIsDecorated(false);
        list->setUniformRowHeights(true);
        connect(m_completer, qOverload<const QString&>(&QCompleter::activated), this, &SourceEditor::insertCompletion);
    }
    if (QWidget* const list = m_completer->popup(); list->styleSheet() != window()->styleSheet()) {
        list->setStyleSheet(window()->styleSheet()); // It has no parent to take the sheet from.
    }
    m_replaced = replaced;
    m_choices->setRowCount(0);
    std::size_t maxWordLength = 0;
    std::size_t maxDetailLength = 0;
    for (const auto& [word, detail] : choices) {
        auto* const quiet = new QStandardItem(QString::fromStdString(detail));
        quiet->setForeground(palette().placeholderText());
        m_choices->appendRow({new QStandardItem(QString::fromStdString(word)), quiet});
        maxWordLength = std::max(maxWordLength, word.size());
        maxDetailLength = std::clamp<std::size_t>(detail.size(), maxDetailLength, 48);
    }
    auto* const list = static_cast<QTreeView*>(m_completer->popup());
    const auto widthOf = [&](std::size_t characters) {
        return list->fontMetrics().horizontalAdvance(QString(static_cast<int>(characters) + 3, '0'));
    };
    list->setColumnWidth(0, widthOf(maxWordLength));
    QRect place = cursorRect(cursorOver(document(), 0, static_cast<qsizetype>(replaced.begin))).translated(-4, 2);
    place.setWidth(widthOf(maxWordLength) + widthOf(maxDetailLength));
    m_completer->complete(place);
    list->setCurrentIndex(m_completer->completionModel()->index(0, 0));
}

void SourceEditor::insertCompletion(const QString& word) {
    QTextCursor cursor =
        cursorOver(document(), static_cast<qsizetype>(m_replaced.begin), static_cast<qsizetype>(m_replaced.end));
    cursor.insertText(word);
    setTextCursor(cursor);
}

void SourceEditor::breakLine() {
    QTextCursor cursor = textCursor();
    const QString line = cursor.block().text().left(cursor.positionInBlock());
    cursor.insertText(
        '\n' + line.left(std::ranges::find_if_not(line, [](QChar one) { return one.isSpace(); }) - line.begin()));
    setTextCursor(cursor);
}

bool SourceEditor::isOffering() const {
    return m_completer != nullptr && m_completer->popup()->isVisible();
}

bool SourceEditor::focusNextPrevChild(bool next) {
    return !isOffering() && QPlainTextEdit::focusNextPrevChild(next);
}

void SourceEditor::keyPressEvent(QKeyEvent* event) {
    if (isReadOnly()) {
        QPlainTextEdit::keyPressEvent(event);
        return;
    }
    const bool isReturn = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isOffering() && (isReturn || event->key() == Qt::Key_Tab)) {
        const int row = std::max(0, m_completer->popup()->currentIndex().row());
        m_completer->popup()->hide();
        insertCompletion(m_choices->item(row)->text());
        return;
    }
    if (isReturn) {
        breakLine();
    } else {
        QPlainTextEdit::keyPressEvent(event);
    }
    const QChar typed = event->text().isEmpty() ? QChar() : event->text().back();
    if (typed.isLetterOrNumber() || typed == '_' || (isOffering() && event->key() == Qt::Key_Backspace)) {
        offerCompletions(3);
    } else if (isOffering() && event->key() != Qt::Key_Shift) {
        m_completer->popup()->hide();
    }
}

void SourceEditor::insertFromMimeData(const QMimeData* source) {
    if (std::exchange(m_sample, {}) == text() && !textCursor().hasSelection()) {
        selectAll();
    }
    if (textCursor().selectedText().size() == text().size()) {
        Q_EMIT replacedWhole();
    }
    QPlainTextEdit::insertFromMimeData(source);
    horizontalScrollBar()->setValue(0);
}

bool SourceEditor::canInsertFromMimeData(const QMimeData* source) const {
    // A dropped file is for the window to open.
    return std::ranges::none_of(source->urls(), &QUrl::isLocalFile) && QPlainTextEdit::canInsertFromMimeData(source);
}

} // namespace warplens
