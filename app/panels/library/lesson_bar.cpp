#include "app/panels/library/lesson_bar.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/document/lessons/facts.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>

namespace warplens {
namespace {

/// Backticks mark code, and an empty line a paragraph.
QString htmlOf(const std::string& text) {
    static const QRegularExpression code("`([^`]*)`");
    return toHtml(text)
        .replace("<br><br>", "<p style='margin: 5px 0 0 0'>")
        .replace("<br>", " ")
        .replace(code, QString(R"(<span style="font-family: '%1'; font-size: 12px">\1</span>)")
                           .arg(embeddedFont(Font::Mono, 12).family()));
}

} // namespace

LessonBar::LessonBar(Workspace& workspace, const Catalogue& catalogue)
    : m_workspace(workspace), m_catalogue(catalogue), m_title(plainLabel("lessonTitle")),
      m_text(plainLabel("lessonText")), m_back(new QPushButton(tr("Back"))), m_next(new QPushButton(tr("Next"))) {
    setObjectName("lesson");
    setAttribute(Qt::WA_StyledBackground);
    m_title->setFont(embeddedFont(Font::Bold, 13));
    m_text->setTextFormat(Qt::RichText);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::LinksAccessibleByMouse |
                                    Qt::LinksAccessibleByKeyboard);
    m_back->setObjectName("lessonBack");
    m_next->setObjectName("lessonNext");
    auto* const close = new QPushButton(tr("Close"));
    close->setObjectName("lessonClose");
    auto* const top = new QHBoxLayout;
    top->addWidget(m_title, 1);
    for (QPushButton* button : {m_back, m_next, close}) {
        top->addWidget(button);
    }
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins(10, 5, 8, 8);
    column->setSpacing(2);
    column->addLayout(top);
    column->addWidget(m_text);
    hide();

    connect(m_back, &QPushButton::clicked, this, [this] { goTo(m_step - 1); });
    connect(m_next, &QPushButton::clicked, this,
            [this] { m_step + 1 < m_lesson.steps.size() ? goTo(m_step + 1) : showContents(); });
    connect(close, &QPushButton::clicked, this, [this] {
        m_lesson = {};
        m_isTravelling = false;
        hide();
    });
    connect(
        m_text, &QLabel::linkActivated, this, [this](const QString& link) { Q_EMIT lessonChosen(link.toInt()); },
        Qt::QueuedConnection);
    connect(&workspace, &Workspace::evaluated, this, &LessonBar::arrive, Qt::QueuedConnection);
    connect(&workspace, &Workspace::viewRested, this, &LessonBar::refresh);
}

void LessonBar::showContents() {
    m_lesson = {};
    m_isTravelling = false;
    m_title->setText(tr("Lessons"));
    QString html = tr("warplens shows which GPU thread touches which element. Paste a layout, an MMA or a kernel "
                      "below, or take a short lesson. Help has them too.") +
                   "<table cellpadding=2 style='margin-top: 3px'>";
    const std::vector<Lesson> lessons = builtInLessons();
    for (std::size_t i = 0; i < lessons.size(); ++i) {
        html += QString("%1<td><a href='%2'>%3</a>&nbsp;&nbsp;&nbsp;&nbsp;</td>")
                    .arg(i % 3 == 0 ? "<tr>" : "", QString::number(i), toHtml(lessons[i].title));
    }
    m_text->setText(html + "</table>");
    m_back->hide();
    m_next->hide();
    show();
}

void LessonBar::start(Lesson lesson) {
    m_lesson = std::move(lesson);
    m_step = m_lesson.steps.size();
    m_back->show();
    m_next->show();
    show();
    goTo(0);
}

void LessonBar::goTo(std::size_t step) {
    const LessonStep& next = m_lesson.steps[step];
    const bool keepsEdits = m_step < m_lesson.steps.size() && m_lesson.steps[m_step].input == next.input;
    Document document = next.document;
    if (keepsEdits) {
        const Recipe& edited = m_workspace.recipe();
        document.recipe.source = edited.source;
        document.recipe.options.definitions = edited.options.definitions;
        document.recipe.plan.launches = edited.plan.launches;
    }
    document.recipe.plan.access = m_workspace.recipe().plan.access; // Undo brings the earlier text back.
    document.palette = m_workspace.view().palette;
    const bool wasUntouched = !keepsEdits || m_workspace.source() == next.document.recipe.source;
    m_step = step;
    m_isTravelling = true;
    m_title->setText(
        tr("%1 · %2 of %3").arg(QString::fromStdString(m_lesson.title)).arg(step + 1).arg(m_lesson.steps.size()));
    m_back->setEnabled(step > 0);
    m_next->setText(step + 1 < m_lesson.steps.size() ? tr("Next") : tr("More Lessons"));
    m_text->setEnabled(false);
    m_workspace.open(std::move(document));
    if (wasUntouched) {
        Q_EMIT inputReplaced();
    }
    Q_EMIT codeWanted(next.showsCode);
}

/// It may take two readings: one to learn the trace's steps, and one to go to the lesson's.
void LessonBar::arrive() {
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
    refresh();
}

void LessonBar::refresh() {
    if (!m_lesson.steps.empty() && !m_isTravelling && !m_workspace.isBusy()) {
        m_text->setText(
            htmlOf(withFacts(m_lesson.steps[m_step].text, m_workspace.result(), m_workspace.view(), m_catalogue)));
    }
    m_text->setEnabled(!m_isTravelling);
}

} // namespace warplens
