#include "app/panels/memory/memory_pane.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/memory/banks_form.hpp"
#include "app/panels/memory/compare_form.hpp"
#include "app/widgets/appearance.hpp"

#include <QLabel>
#include <QTabBar>
#include <QVBoxLayout>

#include <utility>

namespace warplens {

MemoryPane::MemoryPane(Workspace& workspace)
    : m_workspace(workspace), m_kinds(new QTabBar), m_introduction(plainLabel("memoryIntroduction")),
      m_banks(new BanksForm(workspace)), m_handover(new CompareForm(workspace)) {
    setFocusProxy(m_kinds);
    m_kinds->setObjectName("studies");
    m_kinds->setAccessibleName(tr("What to draw"));
    m_kinds->setUsesScrollButtons(false);
    for (const QString& title : {tr("Figure"), tr("Banks"), tr("Way"), tr("Compare")}) {
        m_kinds->addTab(title);
    }
    m_introduction->setProperty("quiet", true);
    m_introduction->setText(
        tr("Banks counts the conflicts of tiled copies on a shared-memory layout, and fixes them.\n\n"
           "Way follows an element from global memory to an MMA's operand.\n\n"
           "Compare says whether an accumulator can be the next MMA's A."));

    auto* const forms = new QWidget;
    auto* const formColumn = new QVBoxLayout(forms);
    formColumn->setContentsMargins(8, 4, 6, 4);
    for (QWidget* form : std::initializer_list<QWidget*>{m_introduction, m_banks, m_handover}) {

        formColumn->addWidget(form);
    }
    formColumn->addStretch(1);
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addWidget(m_kinds);
    column->addWidget(scrollerOver(forms), 1);
    refresh();

    connect(m_kinds, &QTabBar::currentChanged, this, [this](int index) { choose(static_cast<Study::Kind>(index)); });
    connect(m_banks, &BanksForm::reported, this, &MemoryPane::reported);
    connect(&workspace, &Workspace::viewRested, this, &MemoryPane::refresh);
}

void MemoryPane::choose(Study::Kind kind) {
    Study study = m_workspace.recipe().study;
    study.kind = kind;
    m_workspace.setStudy(std::move(study));
}

void MemoryPane::refresh() {
    const Study::Kind kind = m_workspace.isTracing() ? Study::Kind::None : m_workspace.recipe().study.kind;
    const QSignalBlocker blocker(m_kinds);
    m_kinds->setCurrentIndex(static_cast<int>(kind));
    m_introduction->setVisible(kind == Study::Kind::None);
    m_banks->setVisible(kind == Study::Kind::Banks || kind == Study::Kind::Way);
    m_handover->setVisible(kind == Study::Kind::Handover);
    if (!m_banks->isHidden()) {
        m_banks->refresh();
    }
    if (!m_handover->isHidden()) {
        m_handover->refresh();
    }
    if (std::exchange(m_shown, kind) == Study::Kind::None && kind != Study::Kind::None) {
        Q_EMIT needed();
    }
}

} // namespace warplens
