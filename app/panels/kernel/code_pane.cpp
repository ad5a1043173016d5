#include "app/panels/kernel/code_pane.hpp"

#include "app/editor/source_editor.hpp"
#include "app/model/verifier.hpp"
#include "app/platform/process/code_tools.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "gpu/verify/report.hpp"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QSplitter>
#include <QToolButton>

namespace warplens {
namespace {

constexpr std::array stages{Stage::Cuda, Stage::Ptx, Stage::Sass};

Code codeOrReason(const Recipe& recipe, const CodeOptions& options, const Catalogue& catalogue) {
    Code failed;
    try {
        return codeOf(recipe, options, installedCodeTools(), catalogue);
    } catch (const Cancelled&) {
        throw;
    } catch (const InputError& error) {
        failed[Stage::Cuda].whyNot = error.what();
    } catch (const std::exception& error) {
        failed[Stage::Cuda].whyNot = describe(describeFailure(error));
    }
    return failed;
}

} // namespace

CodePane::CodePane(const Workspace& workspace, const Verifier& verifier, const Catalogue& catalogue,
                   const Vocabulary& vocabulary)
    : m_workspace(workspace), m_catalogue(catalogue), m_title(plainLabel("codeTitle")),
      m_times(plainLabel("hostTimes")), m_architecture(new QComboBox), m_probe(new QCheckBox(tr("Probe"))) {
    m_thread.setMaxThreadCount(1);
    m_architecture->setObjectName("architecture");
    m_architecture->setAccessibleName(tr("Architecture"));
    m_architecture->addItem(tr("Default"));
    for (const int sm : {75, 80, 86, 89, 90, 100, 120}) {
        m_architecture->addItem(QString("sm_%1").arg(sm), sm);
    }
    m_probe->setObjectName("probe");
    m_probe->setToolTip(tr("The code that Verify on GPU runs for this figure"));
    m_times->setContentsMargins(10, 3, 8, 3);
    m_times->hide();
    auto* const top = new QHBoxLayout;
    top->setContentsMargins(10, 0, 8, 4);
    top->setSpacing(12);
    top->addWidget(m_title, 1);
    top->addWidget(m_probe);
    top->addWidget(m_architecture);
    auto* const columns = new QSplitter;
    columns->setHandleWidth(1);
    for (const Stage stage : stages) {
        columns->addWidget(makeColumn(stage, vocabulary));
    }
    auto* const whole = new QVBoxLayout(this);
    whole->setContentsMargins({});
    whole->setSpacing(0);
    whole->addLayout(top);
    whole->addWidget(columns, 1);
    whole->addWidget(m_times);

    connect(m_architecture, &QComboBox::activated, this, &CodePane::refresh);
    connect(m_probe, &QCheckBox::clicked, this, &CodePane::refresh);
    connect(&workspace, &Workspace::viewRested, this, &CodePane::refresh);
    const auto showTimes = [this, &verifier] {
        showProblem(*m_times, QString::fromStdString(verifier.result() ? timesLine(*verifier.result()) : ""),
                    Severity::Note);
    };
    connect(&verifier, &Verifier::changed, this, showTimes);
    showTimes();
}

QWidget* CodePane::makeColumn(Stage stage, const Vocabulary& vocabulary) {
    const QString name = QString::fromStdString(uppercase(stageNames[stage]));
    SourceEditor* const editor = m_editors[static_cast<std::size_t>(stage)] = new SourceEditor(vocabulary);
    editor->setObjectName(name.toLower());
    editor->setAccessibleName(name);
    editor->setReadOnly(true);
    editor->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    editor->setFont(embeddedFont(Font::Mono, 12));
    editor->setTabStopDistance(editor->fontMetrics().horizontalAdvance("  "));
    editor->setPlaceholderText({});
    auto* const copy = new QToolButton;
    copy->setText(tr("Copy"));
    copy->setAccessibleName(tr("Copy the %1").arg(name));
    auto* const caption = new QWidget;
    caption->setObjectName("caption");
    auto* const row = new QHBoxLayout(caption);
    row->setContentsMargins(10, 1, 4, 1);
    row->addWidget(new QLabel(name), 1);
    row->addWidget(copy);

    connect(copy, &QToolButton::clicked, this, [editor] { QApplication::clipboard()->setText(editor->toPlainText()); });
    connect(editor, &QPlainTextEdit::cursorPositionChanged, this, [this, editor, stage] {
        if (const int line = editor->textCursor().blockNumber(); line < std::ssize(m_code[stage].origins)) {
            link(m_code[stage].origins[line], stage);
        }
    });
    return captioned(caption, editor);
}

void CodePane::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    refresh();
}

void CodePane::refresh() {
    const Result& result = m_workspace.result();
    if (!isVisible() || !result.figure || result.error) {
        return;
    }
    m_probe->setVisible(!m_workspace.isTracing());
    const QVariant sm = m_architecture->currentData();
    const CodeOptions options{sm.isValid() ? std::optional(Architecture::portable(sm.toInt())) : std::nullopt,
                              m_probe->isChecked() && !m_workspace.isTracing()};
    const std::string asked = result.identity + QString(" %1 %2 %3")
                                                    .arg(sm.toInt())
                                                    .arg(options.isOfProbe ? 1 : 0)
                                                    .arg(result.recipe.plan.place.launch)
                                                    .toStdString();
    if (std::exchange(m_asked, asked) == asked) {
        link(result.figure->lines.size() == 1 ? result.figure->lines.front() : 0, std::nullopt);
        return;
    }
    m_title->setText(tr("Compiling…"));
    m_compilation.start(m_thread, [this, options, recipe = result.recipe](const LatestJob::Context& job) {
        job.reply([this, code = codeOrReason(recipe, options, m_catalogue)] { display(code); });
    });
}

void CodePane::display(Code code) {
    m_code = {};
    for (const Stage stage : stages) {
        SourceEditor& editor = *m_editors[static_cast<std::size_t>(stage)];
        editor.setPlainText(QString::fromStdString(code[stage].text));
        editor.setPlaceholderText(
            QString::fromStdString(code[stage].whyNot.empty() ? "" : "None: " + code[stage].whyNot + "."));
    }
    m_code = std::move(code);
    m_title->setText(m_code.name.empty()
                         ? QString()
                         : tr("%1, optimized for %2")
                               .arg(QString::fromStdString(m_code.name), QString::fromStdString(m_code.architecture)));
    refresh();
}

void CodePane::link(std::int32_t origin, std::optional<Stage> from) {
    const Colours& colours = coloursOf(m_workspace.view().theme);
    for (const Stage stage : stages) {
        LineMarks marks{.litColour = QColor::fromRgb(colours.faded(colours.accent, 0.86))};
        for (std::int32_t line = 1; const std::int32_t own : m_code[stage].origins) {
            if (origin > 0 && own == origin) {
                marks.lit.push_back(line);
            }
            ++line;
        }
        SourceEditor& editor = *m_editors[static_cast<std::size_t>(stage)];
        editor.setTheme(m_workspace.view().theme);
        editor.mark(marks);
        if (stage != from && !marks.lit.empty()) {
            editor.revealLine(marks.lit.front());
        }
    }
}

} // namespace warplens
