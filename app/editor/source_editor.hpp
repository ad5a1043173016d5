#pragma once

#include "core/figure/model/view.hpp"
#include "core/lang/editing/vocabulary.hpp"

#include <QPlainTextEdit>

#include <functional>

class QCompleter;
class QStandardItemModel;

namespace warplens {

class Highlighter;
class LineMargin;

/// What a trace shows in the editor. Lines count from 1.
struct LineMarks {
    struct Remark {
        QString text;
        QColor colour;
        QString tip; ///< A remark that has one can be clicked.

        bool operator==(const Remark&) const = default;
    };

    std::vector<std::int32_t> lit;
    QColor litColour;
    QMap<int, QColor> numbers; ///< The colours of the line numbers that stand out.
    QMap<int, Remark> remarks;
    bool isOneLine = false; ///< True if the lit lines are the instructions of one line of the trace.

    bool operator==(const LineMarks&) const = default;
};

/// A text editor for the input language, with highlighting, completion and matching brackets.
class SourceEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit SourceEditor(const Vocabulary& vocabulary);

    [[nodiscard]] std::string source() const;
    /// Replaces the text in one edit, which Undo takes back. The caret stays if the text around it is unchanged.
    void replaceSource(const std::string& source);
    /// Until the text is next changed, it is only a sample, which a paste replaces whole.
    void markAsSample() { m_sample = text(); }
    void setTheme(Theme theme);
    void setLanguage(Language language);
    /// The caret's position. Like the spans below, it counts bytes of source().
    [[nodiscard]] std::size_t caret() const;
    /// Selects `span` and scrolls to it.
    void reveal(Span span);
    void underline(std::span<const Span> spans, const QColor& line, const QColor& background);
    /// Shows the marks of a trace, and scrolls the first lit line into view.
    void mark(std::optional<LineMarks> marks);
    void revealLine(int line);
    /// Calls `visit(line, its place in the viewport)`.
    void forEachVisibleLine(const std::function<void(int, const QRectF&)>& visit) const;
    /// The height that shows the text whole, within reason.
    [[nodiscard]] int comfortableHeight() const;
    /// Offers the words that could stand at the caret.
    void complete();

Q_SIGNALS:
    /// A paste has taken the place of all the text.
    void replacedWhole();
    void remarkClicked(int line);

protected:
    void insertFromMimeData(const QMimeData* source) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    [[nodiscard]] bool canInsertFromMimeData(const QMimeData* source) const override;

private:
    [[nodiscard]] QString text() const;
    [[nodiscard]] bool isOffering() const;
    void offerCompletions(std::size_t leastTyped);
    void insertCompletion(const QString& word);
    void breakLine();
    void showMarks();
    void numberLines();
    void placeMargins();

    const Vocabulary& m_vocabulary;
    Highlighter* m_highlighter;
    QCompleter* m_completer = nullptr; ///< Made when first needed.
    QStandardItemModel* m_choices = nullptr;
    QString m_sample;
    Span m_replaced;
    QList<QTextEdit::ExtraSelection> m_underlines;
    std::optional<LineMarks> m_marks;
    LineMargin* m_numbers;
    LineMargin* m_remarks;
};

} // namespace warplens
