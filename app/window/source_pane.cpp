#include "app/window/source_pane.hpp"

#include "app/canvas/fonts.hpp"
#include "app/window/appearance.hpp"
#include "app/window/workspace.hpp"
#include "core/drawing/palette.hpp"

#include <QLabel>
#include <QPlainTextEdit>
#include <QVBoxLayout>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t mostWarningsShown = 3;

QTextEdit::ExtraSelection underline(QTextDocument* document, const std::string& source, Span span, Rgb colour) {
    const auto position = [&](std::size_t bytes) {
        return static_cast<int>(QString::fromStdString(source.substr(0, bytes)).size());
    };
    QTextEdit::ExtraSelection selection{QTextCursor(document), {}};
    // An empty span, at the end of the text, marks the character before it.
    selection.cursor.setPosition(std::max(0, position(span.begin) - (span.begin == span.end ? 1 : 0)));
    selection.cursor.setPosition(position(span.end), QTextCursor::KeepAnchor);
    selection.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    selection.format.setUnderlineColor(QColor::fromRgb(colour));
    selection.format.setBackground(QColor::fromRgb(tinted(colour, 0.9)));
    return selection;
}

} // namespace

SourcePane::SourcePane(Workspace& workspace)
    : m_workspace(workspace), m_editor(new QPlainTextEdit), m_problems(new QLabel) {
    m_editor->setObjectName("source");
    m_editor->setAccessibleName(tr("Source"));
    m_editor->setPlaceholderText(tr("Paste what CuTe printed, or type an atom's name, a PTX instruction or a layout"));
    m_editor->setFont(embeddedFont(Font::Mono, 13));
    m_editor->setTabChangesFocus(true);
    m_editor->document()->setDocumentMargin(8);
    m_editor->setPlainText(QString::fromStdString(workspace.source()));
    m_problems->setObjectName("problems");
    m_problems->setTextFormat(Qt::PlainText);
    m_problems->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_problems->setWordWrap(true);
    m_problems->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_editor, 1);
    layout->addWidget(m_problems);
    setFocusProxy(m_editor);
    showProblems();

    connect(m_editor, &QPlainTextEdit::textChanged, this,
            [this] { m_workspace.setSource(m_editor->toPlainText().toStdString()); });
    connect(&workspace, &Workspace::sourceChanged, this, &SourcePane::showSource);
    connect(&workspace, &Workspace::evaluated, this, &SourcePane::showProblems);
}

void SourcePane::showSource() {
    const QString source = QString::fromStdString(m_workspace.source());
    if (source != m_editor->toPlainText()) {
        // As an edit, so that Undo brings back what the user had typed.
        const QSignalBlocker blocker(m_editor);
        QTextCursor cursor(m_editor->document());
        cursor.select(QTextCursor::Document);
        cursor.insertText(source);
    }
}

void SourcePane::showProblems() {
    std::vector<Diagnostic> problems;
    if (const std::optional<Diagnostic>& error = m_workspace.error()) {
        problems.push_back(*error);
    } else if (m_workspace.figure()) {
        problems = m_workspace.figure()->warnings;
    }
    const Rgb colour = m_workspace.error() ? colours::wrong : colours::warning;
    QList<QTextEdit::ExtraSelection> underlines;
    QStringList lines;
    for (const Diagnostic& problem : std::span(problems).first(std::min(problems.size(), mostWarningsShown))) {
        lines.append((m_workspace.error() ? tr("Error: ") : tr("Warning: ")) +
                     QString::fromStdString(describe(problem)));
        if (problem.span) {
            underlines.append(underline(m_editor->document(), m_workspace.source(), *problem.span, colour));
        }
    }
    m_editor->setExtraSelections(underlines);
    m_problems->setText(lines.join('\n'));
    m_problems->setStyleSheet(QString("padding: 4px 6px; color: %1; background: %2;")
                                  .arg(cssColour(colour), cssColour(tinted(colour, 0.93))));
    m_problems->setVisible(!lines.isEmpty());
}

} // namespace warplens
