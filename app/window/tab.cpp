#include "app/window/tab.hpp"

#include "app/canvas/canvas.hpp"
#include "app/canvas/figure_area.hpp"
#include "app/editor/source_editor.hpp"
#include "app/editor/source_pane.hpp"
#include "app/panels/figure/figure_bar.hpp"
#include "app/panels/gpu/gpu_panel.hpp"
#include "app/panels/inspector/inspector.hpp"
#include "app/panels/inspector/register_pane.hpp"
#include "app/panels/kernel/code_pane.hpp"
#include "app/panels/kernel/kernel_pane.hpp"
#include "app/panels/library/lesson_bar.hpp"
#include "app/panels/memory/memory_pane.hpp"
#include "app/panels/names/names_pane.hpp"
#include "app/widgets/appearance.hpp"
#include "core/figure/model/navigation.hpp"

#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

namespace warplens {
namespace {

QVBoxLayout* columnIn(QWidget* widget) {
    auto* const layout = new QVBoxLayout(widget);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    return layout;
}

} // namespace

Tab::Tab(const Catalogue& catalogue, const Vocabulary& vocabulary, GpuSession& session, Preferences& preferences)
    : m_catalogue(catalogue), m_vocabulary(vocabulary), m_workspace(catalogue), m_verifier(m_workspace, session),
      m_file(m_workspace, preferences), m_source(new SourcePane(m_workspace, vocabulary)),
      m_bar(new FigureBar(m_workspace, m_verifier)), m_figures(new FigureArea(m_workspace)),
      m_registers(new RegisterPane(m_workspace)), m_lesson(new LessonBar(m_workspace, catalogue)) {
    auto* const lower = new QWidget;
    QVBoxLayout* const lowerColumn = columnIn(lower);
    lowerColumn->addWidget(m_bar);
    lowerColumn->addWidget(m_figures, 1);
    auto* const split = new QSplitter(Qt::Vertical);
    split->setHandleWidth(1);
    split->addWidget(m_source);
    split->addWidget(lower);
    split->setStretchFactor(1, 1);
    split->setCollapsible(1, false);
    split->setSizes({128, 600});
    // The editor follows its text until the user drags the handle.
    const auto fitEditor = [this, split] {
        if (const int height = m_source->comfortableHeight(); height != m_source->height()) {
            split->setSizes({height, std::max(split->height(), 2 * height) - height - split->handleWidth()});
        }
    };
    const QMetaObject::Connection fitting = connect(&m_workspace, &Workspace::evaluated, split, fitEditor);
    connect(split, &QSplitter::splitterMoved, split, [fitting] { disconnect(fitting); });
    QVBoxLayout* const column = columnIn(this);
    column->addWidget(makeNotice());
    column->addWidget(makeTrustBar());
    column->addWidget(m_lesson);
    connect(m_lesson, &LessonBar::inputReplaced, &m_file, &DocumentFile::markClean);
    column->addWidget(split, 1);
    setFocusProxy(m_source);
    makeSidePanes();
    connect(m_figures, &FigureArea::pointedAt, this, &Tab::reported);
}

Tab::~Tab() {
    // The widgets refer to members, which go before QWidget deletes its children.
    delete m_inspector;
    delete m_gpuPanel;
    delete m_names;
    delete m_memory;
    delete m_kernel;
    delete m_code;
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

void Tab::makeSidePanes() {
    m_inspector = new QWidget;
    QVBoxLayout* const column = columnIn(m_inspector);

    column->addWidget(new Inspector(m_workspace), 1);
    column->addWidget(m_registers);
    // The register file gets its share of the height only while there is one.
    connect(m_registers, &RegisterPane::tableShown, column,
            [column](bool isShown) { column->setStretch(1, isShown ? 1 : 0); });
    connect(m_registers, &RegisterPane::pointedAt, &canvas(), &Canvas::highlight);
    connect(m_registers, &RegisterPane::chosen, &canvas(), &Canvas::reveal);
    connect(m_registers, &RegisterPane::reported, this, &Tab::reported);

    auto* const names = new NamesPane(m_workspace);
    m_names = names;
    connect(names, &NamesPane::chosen, &editor(), &SourceEditor::reveal);

    m_memory = new MemoryPane(m_workspace);
    connect(memory(), &MemoryPane::reported, this, &Tab::reported);

    m_kernel = new KernelPane(m_workspace);
    connect(
        &m_workspace, &Workspace::findingShown, this,
        [this] {
            if (const std::optional<CellRef> cell = m_workspace.view().selection.cell) {
                canvas().reveal(*cell);
            }
        },
        Qt::QueuedConnection);

    auto* const gpuPanel = new GpuPanel(m_workspace, m_verifier);
    m_gpuPanel = gpuPanel;
    connect(gpuPanel, &GpuPanel::differenceChosen, this, [this](const CellRef& cell) {
        m_workspace.select(selectCell(*m_workspace.figure(), cell));
        canvas().reveal(cell);
    });
}

SourceEditor& Tab::editor() const {
    return m_source->editor();
}

GpuPanel* Tab::gpuPanel() const {
    return static_cast<GpuPanel*>(m_gpuPanel.get());
}

NamesPane* Tab::names() const {
    return static_cast<NamesPane*>(m_names.get());
}

MemoryPane* Tab::memory() const {
    return static_cast<MemoryPane*>(m_memory.get());
}

KernelPane* Tab::kernel() const {
    return static_cast<KernelPane*>(m_kernel.get());
}

QWidget* Tab::code() {
    if (m_code == nullptr) {
        m_code = new CodePane(m_workspace, m_verifier, m_catalogue, m_vocabulary);
    }
    return m_code;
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
