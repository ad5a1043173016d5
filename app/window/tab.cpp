#include "app/window/tab.hpp"

#include "app/canvas/canvas.hpp"
#include "app/canvas/figure_area.hpp"
#include "app/editor/source_editor.hpp"
#include "app/editor/source_pane.hpp"
#include "app/panels/figure/figure_bar.hpp"
#include "app/panels/figure/mode_bar.hpp"
#include "app/panels/gpu/gpu_panel.hpp"
#include "app/panels/inspector/register_pane.hpp"
#include "app/panels/inspector/side_panel.hpp"
#include "app/panels/kernel/code_pane.hpp"
#include "app/panels/kernel/watch_pane.hpp"
#include "app/panels/library/lesson_column.hpp"
#include "app/panels/library/start_panel.hpp"
#include "app/panels/names/names_pane.hpp"
#include "app/widgets/appearance.hpp"
#include "app/window/form_pane.hpp"
#include "app/window/frame.hpp"
#include "core/figure/model/navigation.hpp"
#include "core/figure/model/selection.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>

namespace warplens {

Tab::Tab(const Catalogue& catalogue, const Vocabulary& vocabulary, GpuSession& session, Preferences& preferences)
    : m_catalogue(catalogue), m_vocabulary(vocabulary), m_workspace(catalogue), m_verifier(m_workspace, session),
      m_file(m_workspace, preferences), m_modes(new ModeBar(m_workspace, m_verifier)),
      m_source(new SourcePane(m_workspace, vocabulary)), m_bar(new FigureBar(m_workspace)),
      m_figures(new FigureArea(m_workspace)), m_form(new FormPane(m_workspace)),
      m_side(new SidePanel(m_workspace, m_verifier)), m_lesson(new LessonColumn(m_workspace, catalogue)),
      m_start(new StartPanel), m_stage(new QStackedWidget),
      m_frame(new Frame({m_lesson, m_source, m_start, m_form, m_stage, m_side})) {
    QWidget* const figure = captioned(m_bar, m_figures);
    figure->layout()->addWidget(new WatchPane(m_workspace));
    m_stage->addWidget(figure);
    QBoxLayout* const column = tightLayout(this, Qt::Vertical);
    column->addWidget(m_modes);
    column->addWidget(makeNotice());
    column->addWidget(makeTrustBar());
    column->addWidget(m_frame, 1);
    setFocusProxy(m_source);
    connectPanes();
    arrange();
}

Tab::~Tab() {
    // The widgets refer to members, which go before QWidget deletes its children.
    m_workspace.blockSignals(true);
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* Tab::makeNotice() {
    auto* const notice = new QWidget;
    notice->setObjectName("notice");
    QLabel* const text = plainLabel("noticeText");
    auto* const reload = new QPushButton(tr("Reload"));
    reload->setObjectName("reload");
    auto* const dismiss = new QPushButton;
    dismiss->setObjectName("dismiss");
    auto* const row = new QHBoxLayout(notice);
    row->setContentsMargins(10, 4, 8, 4);
    row->addWidget(text, 1);
    row->addWidget(reload);
    row->addWidget(dismiss);
    notice->hide();
    connect(reload, &QPushButton::clicked, &m_file, &DocumentFile::reload);
    connect(dismiss, &QPushButton::clicked, &m_file, &DocumentFile::dismissNotice);
    connect(&m_file, &DocumentFile::changed, notice, [=, this] {
        text->setText(m_file.notice());
        reload->setVisible(m_file.offersReload());
        dismiss->setText(m_file.offersReload() ? tr("Keep mine") : tr("OK"));
        notice->setVisible(!m_file.notice().isEmpty());
    });
    return notice;
}

QWidget* Tab::makeTrustBar() {
    auto* const bar = new QWidget;
    bar->setObjectName("trustBar");
    QLabel* const text = plainLabel("trustText");
    text->setText(tr("This document needs more than it carries. If you trust it, it can read any of your files into "
                     "its figure, and start nvcc."));
    auto* const trust = new QPushButton(tr("Trust This Document"));
    trust->setObjectName("trust");
    auto* const row = new QHBoxLayout(bar);
    row->setContentsMargins(10, 4, 8, 4);
    row->addWidget(text, 1);
    row->addWidget(trust);
    bar->hide();
    connect(trust, &QPushButton::clicked, &m_file, &DocumentFile::trust);
    connect(&m_workspace, &Workspace::busyChanged, bar, [this, bar] { bar->setVisible(m_workspace.needsTrust()); });
    return bar;
}

void Tab::connectPanes() {
    connect(&m_workspace, &Workspace::busyChanged, this, &Tab::arrange);
    connect(m_side, &SidePanel::changed, this, &Tab::arrange);
    connect(&m_workspace, &Workspace::viewRested, this, &Tab::arrange, Qt::QueuedConnection);
    connect(m_modes, &ModeBar::sourceToggled, this, &Tab::showSource);
    connect(m_modes, &ModeBar::inspectorToggled, m_side, &SidePanel::showInspector);
    connect(m_modes, &ModeBar::codeToggled, this, &Tab::showCode);
    connect(m_lesson, &LessonColumn::inputReplaced, &m_file, &DocumentFile::markClean);
    connect(m_lesson, &LessonColumn::stepChanged, this, &Tab::followLesson);
    connect(m_start, &StartPanel::pasteChosen, this, [this] {
        editor().setFocus();
        editor().paste();
    });
    connect(&m_bar->names(), &NamesPane::chosen, &editor(), &SourceEditor::reveal);
    connect(m_figures, &FigureArea::pointedAt, this, &Tab::reported);
    connect(m_form, &FormPane::reported, this, &Tab::reported);
    connect(m_form, &FormPane::edited, this, [this](int line) {
        editor().revealLine(line);
        editor().setFocus(); // So that Undo is at hand.
    });

    const RegisterPane* const registers = &m_side->registers();
    connect(registers, &RegisterPane::pointedAt, &canvas(), &Canvas::highlight);
    connect(registers, &RegisterPane::chosen, &canvas(), &Canvas::reveal);
    connect(registers, &RegisterPane::reported, this, &Tab::reported);
    connect(&m_side->gpu(), &GpuPanel::differenceChosen, this, [this](const CellRef& cell) {
        m_workspace.select(selectCell(*m_workspace.figure(), cell));
        canvas().reveal(cell);
    });
    const auto revealFinding = [this] {
        if (const std::optional<CellRef> cell = m_workspace.view().selection.cell) {
            canvas().reveal(*cell);
        }
    };
    connect(&m_workspace, &Workspace::findingShown, this, revealFinding, Qt::QueuedConnection);
}

void Tab::arrange() {
    const LessonStep* const step = m_lesson->step();
    const bool showsCode = m_modes->showsCode();
    // A kernel's code has its source as its first column.
    const bool codeHasSource = showsCode && m_workspace.isTracing() && !m_workspace.error();
    m_frame->arrange({.source = m_showsSource && !codeHasSource,
                      .start = isBlank() && step == nullptr && !m_form->hasForm(),
                      .form = m_form->hasForm() && !showsCode && (step == nullptr || step->showsForm) && m_showsSource,
                      .wideColumn = m_workspace.isTracing()});
    m_modes->showPanes(m_showsSource, m_side->showsInspector());
}

void Tab::showCode(bool isShown) {
    if (isShown && m_stage->count() == 1) {
        m_stage->addWidget(new CodePane(m_workspace, m_verifier, m_catalogue, m_vocabulary));
    }
    m_stage->setCurrentIndex(isShown ? 1 : 0);
    arrange();
}

void Tab::followLesson() {
    const LessonStep* const step = m_lesson->step();
    m_showsSource = true;
    m_modes->setShowsCode(step != nullptr && step->showsCode);
    m_side->setFollowsSelection(step == nullptr || step->showsInspector);
}

bool Tab::isBlank() const {
    const std::string& source = m_workspace.source();
    return m_file.path().isEmpty() && (source.empty() || (source == m_welcomed && !m_file.isModified()));
}

void Tab::welcome() {
    m_welcomed = m_workspace.source();
    editor().markAsSample();
    arrange();
}

void Tab::showSource(bool isShown) {
    m_showsSource = isShown;
    arrange();
}

void Tab::findInSource() {
    showSource(true);
    m_source->openFindBar();
    arrange();
}

SourceEditor& Tab::editor() const {
    return m_source->editor();
}

Canvas& Tab::canvas() const {
    return m_figures->canvas();
}

void Tab::goTo(const Selection& target) {
    if (m_workspace.hasCells()) {
        // The figure may have been reloaded while the user was asked.
        m_workspace.select(carriedOver(target, *m_workspace.figure()));
        if (const std::optional<CellRef> place = placeOf(*m_workspace.figure(), m_workspace.view().selection)) {
            canvas().goTo(*place);
        }
        canvas().setFocus();
    }
}

} // namespace warplens
