#include "app/panels/inspector/register_pane.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/inspector/register_model.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/figure/model/registers.hpp"

#include <QClipboard>
#include <QEvent>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QTabBar>
#include <QTableView>
#include <QVBoxLayout>

namespace warplens {
namespace {

/// A long formula wraps only before a term, and its further lines are indented.
QString formulaHtml(const Formula& formula) {
    return QString("<p style='margin: 0 0 0 26px; text-indent: -26px'>%1</p>")
        .arg(toHtml(toString(formula)).replace(' ', "&nbsp;").replace("&nbsp;+", " +").replace("&nbsp;-&", " -&"));
}

} // namespace

RegisterPane::RegisterPane(Workspace& workspace)
    : m_workspace(workspace), m_grids(new QTabBar), m_copy(new QPushButton(tr("Copy as CUDA"))),
      m_formulas(plainLabel("formulas")), m_explanation(plainLabel("explanation")),
      m_title(plainLabel("registersTitle")), m_table(new QTableView), m_model(new RegisterModel(this)) {
    setObjectName("registerPane");
    setAttribute(Qt::WA_StyledBackground);
    m_grids->setObjectName("grids");
    m_grids->setAccessibleName(tr("Grid of the formulas and registers"));
    m_grids->setExpanding(false);
    m_copy->setObjectName("copyFormulas");
    m_copy->setToolTip(tr("Copies the formulas as a function for host and device"));
    m_copy->setFont(embeddedFont(Font::Regular, 12));
    m_formulas->setTextFormat(Qt::RichText);
    m_formulas->setFont(embeddedFont(Font::Mono, 11));
    m_explanation->setFont(embeddedFont(Font::Regular, 11));
    m_explanation->setProperty("quiet", true);
    m_title->setFont(embeddedFont(Font::Bold, 12));
    setUpTable();

    auto* const top = new QHBoxLayout;
    top->addWidget(m_grids, 1);
    top->addWidget(m_copy);
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 4, 10, 6);
    layout->setSpacing(5);
    layout->addLayout(top);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_formulas, m_explanation, m_title}) {
        layout->addWidget(widget);
    }
    layout->addWidget(m_table, 1);
    hide();

    connect(m_copy, &QPushButton::clicked, this, &RegisterPane::copyFormulas);
    connect(m_grids, &QTabBar::currentChanged, this, &RegisterPane::showGrid);
    connect(&workspace, &Workspace::viewRested, this, &RegisterPane::refresh);
}

void RegisterPane::setUpTable() {
    m_table->setObjectName("registers");
    m_table->setAccessibleName(tr("Register file"));
    m_table->setModel(m_model);
    m_table->setFont(embeddedFont(Font::Regular, 12));
    m_table->setShowGrid(false);
    m_table->setWordWrap(false);
    m_table->setSelectionBehavior(QAbstractItemView::SelectRows);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setTabKeyNavigation(false);
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->setMouseTracking(true);
    m_table->viewport()->installEventFilter(this);
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setMinimumSectionSize(19);
    m_table->verticalHeader()->setDefaultSectionSize(19);
    QHeaderView* const header = m_table->horizontalHeader();
    header->setFont(embeddedFont(Font::Regular, 12));
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setDefaultSectionSize(54);
    header->setStretchLastSection(true);
    header->setHighlightSections(false);
    header->setSectionsClickable(false);

    connect(m_table, &QTableView::entered, this, [this](const QModelIndex& index) {
        if (m_figure == m_workspace.figure()) {
            Q_EMIT pointedAt(m_model->selectionOf(index.row()));
        }
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) {
                if (!m_isUpdating && !rows.isEmpty() && m_figure == m_workspace.figure()) {
                    const Selection selection = m_model->selectionOf(rows.front().top());
                    const QScopedValueRollback guard(m_isUpdating, true);
                    m_workspace.select(selection);
                    if (selection.cell) {
                        Q_EMIT chosen(*selection.cell);
                    }
                }
            });
}

bool RegisterPane::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Leave) {
        Q_EMIT pointedAt({});
    }
    return QWidget::eventFilter(watched, event);
}

void RegisterPane::copyFormulas() {
    refresh();
    if (m_workspace.hasCells() && m_copy->isEnabled()) {
        const Grid& grid = m_figure->grids[m_grids->currentIndex()];
        QGuiApplication::clipboard()->setText(QString::fromStdString(toCuda(grid.formulas, grid.name)));
        Q_EMIT reported(tr("Copied the formulas of %1 as CUDA").arg(QString::fromStdString(grid.name)));
    }
}

void RegisterPane::showGrids() {
    const QSignalBlocker blocker(m_grids);
    const std::span<const Grid> grids = m_workspace.hasCells() ? m_workspace.figure()->grids : std::span<const Grid>();
    bool areSame = m_grids->count() == std::ssize(grids);
    for (int index = 0; areSame && index < m_grids->count(); ++index) {
        areSame = m_grids->tabText(index).toStdString() == grids[index].name;
    }
    if (!areSame) {
        while (m_grids->count() > 0) {
            m_grids->removeTab(0);
        }
        for (const Grid& grid : grids) {
            m_grids->addTab(QString::fromStdString(grid.name));
        }
    }
    if (!grids.empty() && (!areSame || grids[m_grids->currentIndex()].memory())) {
        // This takes the first grid that has formulas, and prefers a result to its inputs.
        const auto first =
            std::ranges::find_if(grids, [](const Grid& grid) { return !grid.memory() && !grid.indexOfResult; });
        m_grids->setCurrentIndex(first != grids.end() ? static_cast<int>(first - grids.begin()) : 0);
    }
}

void RegisterPane::refresh() {
    if (m_figure != m_workspace.figure()) {
        m_figure = m_workspace.figure();
        showGrids();
    }
    const Selection& selection = m_workspace.view().selection;
    const bool isNew = std::exchange(m_shown, selection) != selection;
    if (const std::optional<CellRef> cell = selection.cell; isNew && cell) {
        const QSignalBlocker blocker(m_grids);
        m_grids->setCurrentIndex(static_cast<int>(cell->grid));
    }
    showGrid();
    // A figure with a guide has no formulas, so it has nothing to show here without a thread.
    const auto isBare = [&](const Grid& grid) {
        return grid.memory() || grid.isFootprint || (m_figure->guide && !selection.thread);
    };
    setVisible(m_figure && !std::ranges::all_of(m_figure->grids, isBare));
}

void RegisterPane::showGrid() {
    const auto index = static_cast<std::size_t>(m_grids->currentIndex());
    m_model->show(m_figure, index, m_shown.thread);
    if (!m_figure || m_figure->grids.empty()) {
        return;
    }
    const Grid& grid = m_figure->grids[index];
    QStringList lines;
    for (const Formula& step : grid.formulas.steps) {
        lines.append(formulaHtml(step));
    }
    m_formulas->setText(lines.join(""));
    m_formulas->setVisible(!lines.isEmpty());
    m_copy->setEnabled(!lines.isEmpty());
    m_copy->setVisible(!m_figure->guide);
    const std::optional<Storage> memory = grid.memory();
    m_explanation->setText(QString::fromStdString(
        memory ? grid.name + " is in " + memoryName(*memory) + ", so no thread holds it." : grid.formulas.explanation));

    const bool hasRows = m_model->rowCount({}) > 0;
    m_title->setText(hasRows ? QString::fromStdString(valuesTitle(grid, m_shown.thread.value_or(0))) : QString());
    m_title->setVisible(hasRows);
    m_table->setVisible(hasRows);
    Q_EMIT tableShown(hasRows);
    if (!m_isUpdating) {
        const QScopedValueRollback guard(m_isUpdating, true);
        m_table->setCurrentIndex(m_model->index(m_shown.cell ? m_model->rowOf(*m_shown.cell) : -1, 0));
    }
}

} // namespace warplens
