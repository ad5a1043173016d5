#include "app/panels/library/lesson_column.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/document/lessons/facts.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QToolButton>

namespace warplens {
namespace {

/// Backticks mark code, and an empty line a paragraph.
QString htmlOf(const std::string& text) {
    static const QRegularExpression code("`([^`]*)`");
    return toHtml(text)
        .replace("<br><br>", "<p style='margin: 8px 0 0 0'>")
        .replace("<br>", " ")
        .replace(code, QString(R"(<span style="font-family: '%1'; font-size: 12px">\1</span>)")
                           .arg(embeddedFont(Font::Mono, 12).family()));
}

} // namespace

LessonColumn::LessonColumn(Workspace& workspace, const Catalogue& catalogue)
    : m_workspace(workspace), m_catalogue(catalogue), m_title(plainLabel("lessonTitle")),
      m_text(plainLabel("lessonText")), m_progress(plainLabel("lessonProgress")), m_back(new QPushButton(tr("Back"))),
      m_next(new QPushButton(tr("Next"))) {
    setObjectName("lesson");
    setAttribute(Qt::WA_StyledBackground);
    m_title->setFont(embeddedFont(Font::Bold, 15));
    m_text->setTextFormat(Qt::RichText);
    m_progress->setProperty("quiet", true);
    m_next->setProperty("primary", true);
    m_back->setObjectName("lessonBack");
    m_next->setObjectName("lessonNext");
    QToolButton* const close = flatButton("lessonClose", "×", tr("Closes the lesson"));

    auto* const top = new QHBoxLayout;
    top->addWidget(m_title, 1);
    top->addWidget(close);
    auto* const buttons = new QHBoxLayout;
    buttons->setSpacing(6);
    buttons->addWidget(m_back);
    buttons->addWidget(m_next);
    buttons->addWidget(m_progress, 1);
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins(14, 8, 10, 12);
    column->setSpacing(8);
    // The buttons stand above the text, so that they stay under the cursor from step to step.
    column->addLayout(top);
    column->addLayout(buttons);
    column->addWidget(m_text);
    column->addStretch(1);
    hide();

    connect(m_back, &QPushButton::clicked, this, [this] { goTo(m_step - 1); });
    connect(m_next, &QPushButton::clicked, this, [this] {
        if (m_step + 1 < m_lesson.steps.size()) {
            goTo(m_step + 1);
        } else {
            end();
            Q_EMIT finished();
        }
    });
    connect(close, &QToolButton::clicked, this, &LessonColumn::end);
    connect(&workspace, &Workspace::evaluated, this, &LessonColumn::arrive, Qt::QueuedConnection);
    connect(&workspace, &Workspace::viewRested, this, &LessonColumn::refresh);
}

void LessonColumn::start(Lesson lesson) {
    m_lesson = std::move(lesson);
    m_step = m_lesson.steps.size();
    m_title->setText(QString::fromStdString(m_lesson.title));
    show();
    goTo(0);
}

void LessonColumn::end() {
    m_lesson = {};
    m_isTravelling = false;
    hide();
    Q_EMIT stepChanged();
}

void LessonColumn::goTo(std::size_t step) {
    const LessonStep& next = m_lesson.steps[step];
    const bool keepsEdits = m_step < m_lesson.steps.size() && m_lesson.steps[m_step].input == next.input;
    Document document = next.document;
    if (keepsEdits) {
        const Recipe& edited = m_workspace.recipe();
        document.recipe.source = edited.source;
        if (m_lesson.steps[m_step].document.recipe.options.definitions == next.document.recipe.options.definitions) {
            document.recipe.options.definitions = edited.options.definitions;
        }
        document.recipe.plan.launches = edited.plan.launches;
    }
    document.recipe.plan.access = m_workspace.recipe().plan.access; // Undo brings the earlier text back.
    document.palette = m_workspace.view().palette;
    const bool wasUntouched = !keepsEdits || m_workspace.source() == next.document.recipe.source;
    m_step = step;
    m_isTravelling = true;
    m_progress->setText(tr("Step %1 of %2").arg(step + 1).arg(m_lesson.steps.size()));
    m_back->setEnabled(step > 0);
    m_next->setText(step + 1 < m_lesson.steps.size() ? tr("Next") : tr("More Lessons"));
    m_text->setEnabled(false);
    m_workspace.open(std::move(document));
    if (wasUntouched) {
        Q_EMIT inputReplaced();
    }
    Q_EMIT stepChanged();
}

/// Arriving may take two runs of the pipeline: one to learn the trace's steps, and one to go to the lesson's line.
void LessonColumn::arrive() {
    if (!m_isTravelling || m_workspace.isBusy()) {
        return;
    }
    const LessonStep& step = m_lesson.steps[m_step];
    if (const TracePlace place = placeOf(step, m_workspace.result());
        !m_workspace.error() && m_workspace.isTracing() && place != m_workspace.recipe().plan.place) {
        m_workspace.setPlace(place);
        return;
    }
    m_isTravelling = false;
    if (step.goesToFinding) {
        m_workspace.showFinding(m_workspace.recipe().plan.place.launch, 0);
    } else if (m_workspace.figure()) {
        m_workspace.select(selectionOf(step, *m_workspace.figure()));
    }
    if (m_workspace.figure()) {
        m_workspace.showOnly(gridsOf(step, *m_workspace.figure()));
    }
    refresh();
}

void LessonColumn::refresh() {
    if (!m_lesson.steps.empty() && !m_isTravelling && !m_workspace.isBusy()) {
        m_text->setText(
            htmlOf(withFacts(m_lesson.steps[m_step].text, m_workspace.result(), m_workspace.view(), m_catalogue)));
    }
    m_text->setEnabled(!m_isTravelling);
}

} // namespace warplens
