#include "app/panels/inspector/side_panel.hpp"

#include "app/model/verifier.hpp"
#include "app/panels/gpu/gpu_panel.hpp"
#include "app/panels/inspector/inspector.hpp"
#include "app/panels/inspector/register_pane.hpp"
#include "app/widgets/appearance.hpp"

#include <QBoxLayout>

namespace warplens {

SidePanel::SidePanel(Workspace& workspace, const Verifier& verifier)
    : m_workspace(workspace), m_inspector(new QWidget), m_registers(new RegisterPane(workspace)),
      m_gpu(new GpuPanel(workspace, verifier)) {
    setObjectName("sidePanel");
    setAttribute(Qt::WA_StyledBackground);
    QBoxLayout* const upper = tightLayout(m_inspector, Qt::Vertical);
    upper->addWidget(new Inspector(workspace), 3);
    upper->addWidget(m_registers);
    QBoxLayout* const column = tightLayout(this, Qt::Vertical);
    column->addWidget(m_inspector, 1);
    column->addWidget(m_gpu);
    m_gpu->hide();
    refresh();

    // The register file gets its share of the height only while there is one.
    connect(m_registers, &RegisterPane::tableShown, upper,
            [upper](bool isShown) { upper->setStretch(1, isShown ? 2 : 0); });
    connect(&workspace, &Workspace::viewChanged, this, &SidePanel::refresh);
    // A confirmation needs no more than the chip, but a failure has a next step.
    connect(&verifier, &Verifier::changed, this, [this, &verifier] {
        const std::optional<Evidence>& evidence = m_workspace.view().evidence;
        if (!verifier.whyNot().empty() || (evidence && !evidence->matches)) {
            m_gpu->show();
            refresh();
        }
    });
}

void SidePanel::showInspector(bool isShown) {
    m_chosen = isShown;
    refresh();
}

void SidePanel::setFollowsSelection(bool follows) {
    m_followsSelection = follows;
    m_chosen.reset();
    refresh();
}

void SidePanel::toggleVerdict() {
    m_gpu->setVisible(m_gpu->isHidden());
    refresh();
}

void SidePanel::refresh() {
    const bool hasSelection = !m_workspace.view().selection.empty();
    if (!hasSelection && m_chosen == false) {
        m_chosen.reset();
    }
    m_inspector->setVisible(m_chosen.value_or(hasSelection && m_followsSelection));
    if (parentWidget() != nullptr) {
        setVisible(showsInspector() || !m_gpu->isHidden());
    }
    Q_EMIT changed();
}

} // namespace warplens
