#include "app/panels/memory/memory_pane.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/memory/banks_form.hpp"
#include "app/panels/memory/compare_form.hpp"
#include "app/widgets/appearance.hpp"
#include "core/views/banks/banks_options.hpp"
#include "core/views/compare/compare_view.hpp"
#include "core/views/view_table.hpp"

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
    QStringList summaries;
    for (const ViewType* view : viewTypes()) {
        if (view->listsNames) {
            m_views.push_back(view);
            m_kinds->addTab(QString::fromUtf8(view->title));
            summaries.append(QString::fromUtf8(view->summary));
        }
    }
    m_introduction->setProperty("quiet", true);
    m_introduction->setText(summaries.join("\n\n").trimmed());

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

    connect(m_kinds, &QTabBar::currentChanged, this,
            [this](int index) { m_workspace.chooseView(m_views[index]->name); });
    connect(m_banks, &BanksForm::reported, this, &MemoryPane::reported);
    connect(&workspace, &Workspace::viewRested, this, &MemoryPane::refresh);
}

void MemoryPane::refresh() {
    const auto found = std::ranges::find(m_views, m_workspace.recipe().view, &ViewType::name);
    const ViewType& view = found != m_views.end() ? **found : *m_views.front();
    const QSignalBlocker blocker(m_kinds);
    m_kinds->setCurrentIndex(found != m_views.end() ? static_cast<int>(found - m_views.begin()) : 0);
    m_introduction->setVisible(view.options == nullptr);
    m_banks->setVisible(view.options == &banksOptionsType);
    m_handover->setVisible(view.options == &compareOptionsType);
    if (!m_banks->isHidden()) {
        m_banks->refresh();
    }
    if (!m_handover->isHidden()) {
        m_handover->refresh();
    }
    if (!std::exchange(m_showsForm, view.options != nullptr) && m_showsForm) {
        Q_EMIT needed();
    }
}

} // namespace warplens
