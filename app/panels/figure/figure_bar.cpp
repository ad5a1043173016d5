#include "app/panels/figure/figure_bar.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/figure/grid_chooser.hpp"
#include "app/panels/figure/offer_bar.hpp"
#include "app/panels/figure/slicer.hpp"
#include "app/panels/kernel/trace_bar.hpp"
#include "app/panels/memory/stepper.hpp"
#include "app/panels/names/fields_form.hpp"
#include "app/panels/names/names_pane.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/popover.hpp"
#include "core/base/words.hpp"
#include "core/figure/model/selection.hpp"
#include "core/views/value/value_view.hpp"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QPushButton>

namespace warplens {
namespace {

void showText(QLineEdit& field, const std::string& text) {
    if (field.text().toStdString() != text) {
        field.setText(QString::fromStdString(text));
    }
}

} // namespace

FigureBar::FigureBar(Workspace& workspace)
    : m_workspace(workspace), m_row(new QHBoxLayout), m_colour(new QComboBox), m_focus(new QLineEdit),
      m_tile(new QLineEdit), m_name(new QPushButton), m_compiler(new QPushButton(tr("Ask the Compiler"))),
      m_names(new NamesPane(workspace)), m_popover(new Popover("namesPopover", m_names, {480, 540}, this)),
      m_fields(new FieldsForm(workspace, FieldsForm::Scope::InUse)), m_focusProblem(plainLabel("focusProblem")),
      m_trace(new TraceBar(workspace)) {
    setObjectName("figureBar");
    setAttribute(Qt::WA_StyledBackground);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_name->setObjectName("name");
    m_name->setToolTip(
        tr("Chooses which of the source's names is drawn, and gives values to those that it leaves open (Ctrl+J)"));
    m_compiler->setObjectName("askCompiler");
    m_compiler->setCheckable(true);
    m_compiler->setToolTip(tr("Has NVRTC work out a type that warplens cannot. It needs CUTLASS's folder under "
                              "Includes. Press again to stop."));
    m_colour->setObjectName("colour");
    m_colour->setToolTip(tr("Auto colours by warp from afar, and by thread from near"));
    for (const std::string_view name : colourByNames.words) {
        m_colour->addItem(QString::fromStdString(std::string(name)));
    }
    m_focus->setObjectName("focus");
    m_focus->setPlaceholderText(tr("0,4-7 or warp 2"));
    m_focus->setToolTip(tr("Dims all but these threads, warps or lanes: 0,4-7 · warp 2 · lanes 0-3"));
    m_focus->setClearButtonEnabled(true);
    m_focus->setMinimumWidth(70);
    m_tile->setObjectName("tile");
    m_tile->setPlaceholderText(tr("16x8"));
    m_tile->setToolTip(tr("Reads the layout as (thread, value) over a tile of this size"));
    m_tile->setFixedWidth(72);
    m_focus->setMaximumWidth(130);
    m_focus->setProperty("plain", true);
    m_tile->setProperty("plain", true);
    m_focusProblem->setContentsMargins(10, 4, 10, 4);

    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(m_row);
    column->addWidget(m_fields);
    column->addWidget(m_focusProblem);
    column->addWidget(new OfferBar(workspace));
    column->addWidget(new Stepper(workspace));
    column->addWidget(m_trace);
    m_row->setContentsMargins(8, 4, 8, 3);
    m_row->setSpacing(10);
    m_row->addWidget(m_name);
    m_row->addWidget(m_trace->subjectChooser());
    m_row->addWidget(m_compiler);
    m_row->addWidget(new GridChooser(workspace));
    addField(tr("TV tile"), m_tile);
    m_tile->setAccessibleName(tr("Thread/value tile"));
    m_row->addWidget(new Slicer(workspace, this));
    m_row->addStretch(1);
    addField(tr("Colour"), m_colour);
    addField(tr("Focus"), m_focus);

    showNames();
    refresh();
    connectControls();
}

void FigureBar::addField(const QString& label, QWidget* control) {
    auto* const field = new QWidget;
    auto* const row = new QHBoxLayout(field);
    row->setContentsMargins({});
    row->setSpacing(5);
    row->addWidget(new QLabel(label));
    row->addWidget(control);
    control->setAccessibleName(label);
    m_row->addWidget(field);
}

void FigureBar::connectControls() {
    connect(m_colour, &QComboBox::activated, this,
            [this](int index) { m_workspace.setColourBy(static_cast<ColourBy>(index)); });
    connect(m_focus, &QLineEdit::textEdited, this,
            [this](const QString& text) { m_workspace.setFocus(text.toStdString()); });
    connect(m_focus, &QLineEdit::editingFinished, this, [this] {
        showProblem(*m_focusProblem, QString::fromStdString(m_workspace.focusProblem()), Severity::Warning);
    });
    connect(m_tile, &QLineEdit::textEdited, this,
            [this](const QString& text) { m_workspace.setTile(text.toStdString()); });
    connect(m_name, &QPushButton::clicked, this, [this] {
        m_popover->showBelow(*m_name);
        m_names->takeFocus();
    });
    connect(m_compiler, &QPushButton::clicked, &m_workspace, &Workspace::setAsksCompiler);
    connect(m_names, &NamesPane::done, m_popover, &QWidget::hide);
    connect(&m_workspace, &Workspace::viewChanged, this, &FigureBar::refresh);
    connect(&m_workspace, &Workspace::viewRested, this, &FigureBar::showNames);
}

void FigureBar::editNames() {
    if (!m_fields->focusNeeded() && m_name->isVisible()) {
        m_name->click();
    }
}

void FigureBar::showNames() {
    constexpr int maxNameWidthPx = 190;
    const Result& result = m_workspace.result();
    const bool isOfName = !result.subjectName.empty() && m_workspace.recipe().view == defaultView;
    const QString name = isOfName ? QString::fromUtf8(unqualified(result.subjectName)) : tr("Names");
    m_name->setText(toMenuText(fontMetrics().elidedText(name, Qt::ElideMiddle, maxNameWidthPx)) + " ▾");
    m_name->setVisible(!m_workspace.isTracing());
    const bool asks = m_workspace.recipe().asksCompiler;
    const bool hasBuilder = result.outline && std::ranges::any_of(result.outline->names, &NamedValue::isBuilt);
    m_compiler->setChecked(asks);
    m_compiler->setVisible(
        !m_workspace.isTracing() &&
        (asks || hasBuilder ||
         (result.error && std::ranges::count(result.error->remedies, Setting::Kind::Compiler, &Setting::kind) > 0)));
    m_fields->refresh();
}

void FigureBar::editFocus() {
    m_focus->setFocus();
    m_focus->selectAll();
}

void FigureBar::refresh() {
    const bool hasThreads = m_workspace.figure() && lastThread(*m_workspace.figure()) >= 0;
    for (int row = static_cast<int>(ColourBy::ValueIndex); hasThreads && row < m_colour->count(); ++row) {
        qobject_cast<QListView*>(m_colour->view())
            ->setRowHidden(row, !m_workspace.figure()->style.allows(static_cast<ColourBy>(row)));
    }
    m_colour->setCurrentIndex(static_cast<int>(m_workspace.view().colourBy));
    m_colour->parentWidget()->setVisible(hasThreads && m_workspace.figure()->style.allows(ColourBy::Warp));
    showText(*m_focus, m_workspace.focusText());
    m_focus->parentWidget()->setVisible(hasThreads);
    // An incomplete focus is not reported while it is being typed.
    const bool complains = hasThreads && (!m_focus->hasFocus() || m_focusProblem->isVisible());
    showProblem(*m_focusProblem, complains ? QString::fromStdString(m_workspace.focusProblem()) : QString(),
                Severity::Warning);
    showText(*m_tile, m_workspace.recipe().tile);
    const auto* const value = m_workspace.result().analysisAs<ValueAnalysis>();
    m_tile->parentWidget()->setVisible(value != nullptr && value->acceptsTile);
}

} // namespace warplens
