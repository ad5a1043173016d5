#include "app/editor/source_pane.hpp"

#include "app/editor/findings_list.hpp"
#include "app/editor/source_editor.hpp"
#include "app/editor/trace_files.hpp"
#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "core/base/text.hpp"

#include <QLabel>
#include <QScopedValueRollback>
#include <QVBoxLayout>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxWarningsShown = 3;

} // namespace

SourcePane::SourcePane(Workspace& workspace, const Vocabulary& vocabulary)
    : m_workspace(workspace), m_files(new TraceFiles(workspace, vocabulary)), m_editor(&m_files->sourceEditor()),
      m_problems(plainLabel("problems")), m_findings(new FindingsList(workspace)) {
    m_problems->setContentsMargins(8, 2, 8, 2);
    m_problems->hide();
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_files, 1);
    layout->addWidget(m_problems);
    layout->addWidget(m_findings);
    setFocusProxy(m_editor);

    const auto exchange = [this](const auto& work) {
        if (!m_isExchanging) {
            const QScopedValueRollback guard(m_isExchanging, true);
            work();
        }
    };
    // Unlike textChanged, this stays silent when only the highlighting changes.
    connect(m_editor->document(), &QTextDocument::contentsChange, this, [this] {
        m_wasEdited = !m_isExchanging;
        m_hasChangedSinceMove = true;
    });
    connect(m_editor, &QPlainTextEdit::textChanged, this, [this, exchange] {
        if (std::exchange(m_wasEdited, false)) {
            exchange([&] { m_workspace.setSource(m_editor->source(), m_editor->caret()); });
        }
    });
    connect(&workspace, &Workspace::sourceChanged, this,
            [this, exchange] { exchange([&] { m_editor->replaceSource(m_workspace.source()); }); });
    // Only a move of the user's own chooses a name: not typing, which moves the caret before its text is reported.
    connect(m_editor, &QPlainTextEdit::cursorPositionChanged, this, [this] {
        if (!m_isExchanging && !m_wasEdited && m_editor->hasFocus() && !m_editor->textCursor().hasSelection() &&
            m_editor->source() == m_workspace.source() && !m_hasChangedSinceMove) {
            m_workspace.pointAt(m_editor->caret());
        }
        m_hasChangedSinceMove = false;
    });
    connect(&workspace, &Workspace::evaluated, this, &SourcePane::showProblems);
    connect(&workspace, &Workspace::evaluated, this, &SourcePane::revealSubject, Qt::QueuedConnection);
    connect(m_editor, &SourceEditor::replacedWhole, this, [this] { m_isNewText = true; });
    connect(&workspace, &Workspace::themeChanged, this, &SourcePane::showProblems);
    connect(m_findings, &FindingsList::errorChosen, this, [this](Span span) {
        m_files->showSource();
        m_editor->reveal(span);
        m_editor->setFocus();
    });
}

void SourcePane::openFindBar() {
    m_files->openFindBar();
}

void SourcePane::revealSubject() {
    const Result& result = m_workspace.result();
    if (m_workspace.isBusy() || !std::exchange(m_isNewText, false) || !result.outline) {
        return;
    }
    const auto named = std::ranges::find(result.outline->names, result.subjectName, &NamedValue::name);
    if (named != result.outline->names.end()) {
        m_editor->revealLine(static_cast<int>(lineAt(m_workspace.source(), named->span.begin)));
    }
}

int SourcePane::comfortableHeight() const {
    // An error comes and goes with every key. Keeping a line free for it leaves the figure still.
    const int oneLine = m_problems->fontMetrics().height() + 4;
    return m_editor->comfortableHeight() + m_files->heightOfBars() +
           (m_findings->isHidden() ? 0 : m_findings->height() - oneLine) +
           std::max(oneLine, m_problems->isHidden() ? 0 : m_problems->heightForWidth(std::max(width(), 600)));
}

void SourcePane::showProblems() {
    m_editor->setTheme(m_workspace.view().theme);
    if (m_workspace.isBusy()) {
        return;
    }
    m_files->refresh();
    m_findings->refresh();
    const Result& result = m_workspace.result();
    m_editor->setLanguage(result.outline ? result.outline->language : Language::Cpp);
    if (result.error && result.isPictureless) {
        m_editor->underline({}, {}, {});
        showProblem(*m_problems,
                    (m_workspace.recipe().options.select.empty() ? tr("%1 The figure is from earlier text.")
                                                                 : tr("%1 The figure is the earlier one."))
                        .arg(QString::fromStdString(result.error->message)),
                    Severity::Note);
        return;
    }
    const Colours& colours = coloursOf(m_workspace.view().theme);
    if (const std::vector<Span>& errors = m_findings->errorSpans(); !errors.empty()) {
        m_editor->underline(errors, QColor::fromRgb(colours.wrong),
                            QColor::fromRgb(colours.faded(colours.wrong, 0.88)));
        showProblem(*m_problems, {});
        return;
    }
    if (awaitsTemplateValues(result)) {
        m_editor->underline({}, {}, {});
        showProblem(*m_problems, tr("Give the template's values below, and the trace starts."), Severity::Note);
        return;
    }
    std::vector<Diagnostic> problems;
    if (const std::optional<Diagnostic>& error = m_workspace.error()) {
        problems.push_back(*error);
    } else if (m_workspace.figure()) {
        problems = m_workspace.figure()->warnings;
    }
    std::vector<Span> spans;
    QStringList lines;
    for (const Diagnostic& problem : std::span(problems).first(std::min(problems.size(), maxWarningsShown))) {
        lines.append((m_workspace.error() ? tr("Error: ") : tr("Warning: ")) +
                     QString::fromStdString(describe(problem, asFields)));
        if (problem.span) {
            spans.push_back(*problem.span);
        }
    }
    if (problems.size() > maxWarningsShown) {
        lines.back() += tr(" (and %1 more; point here to read them)").arg(problems.size() - maxWarningsShown);
    }
    QStringList all;
    for (const Diagnostic& problem : problems.size() > maxWarningsShown ? problems : std::vector<Diagnostic>()) {
        all.append(toToolTip(QString::fromStdString(describe(problem, asFields))));
    }
    m_problems->setToolTip(all.join(QString()));
    const Rgb colour = m_workspace.error() ? colours.wrong : colours.warning;
    m_editor->underline(spans, QColor::fromRgb(colour), QColor::fromRgb(colours.faded(colour, 0.88)));
    showProblem(*m_problems, lines.join('\n'), m_workspace.error() ? Severity::Error : Severity::Warning);
}

} // namespace warplens
