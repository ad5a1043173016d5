#include "app/panels/kernel/sample_bar.hpp"

#include "app/model/workspace.hpp"
#include "core/kernel/trace/report.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace warplens {

SampleBar::SampleBar(Workspace& workspace) : m_workspace(workspace), m_text(new QLabel), m_button(new QPushButton) {
    setObjectName("sampleBar");
    m_text->setObjectName("sampleText");
    m_text->setTextFormat(Qt::PlainText);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_button->setObjectName("chooseBlocks");
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(m_text, 1);
    row->addWidget(m_button);
    hide();
    connect(m_button, &QPushButton::clicked, this, [this] {
        TracePlan plan = m_workspace.recipe().plan;
        plan.blocks = plan.blocks == "all" ? "" : "all";
        m_workspace.setPlan(std::move(plan), m_workspace.recipe().options.definitions);
    });
    connect(&workspace, &Workspace::evaluated, this, &SampleBar::refresh);
    connect(&workspace, &Workspace::busyChanged, this, &SampleBar::refresh);
}

void SampleBar::refresh() {
    const std::shared_ptr<const trace::Timeline>& timeline = traceOf(m_workspace.result()).timeline;
    const bool asksForAll = m_workspace.recipe().plan.blocks == "all";
    const bool isSampled = timeline && timeline->trace().skipsBlocks;
    setVisible(m_workspace.isTracing() && (isSampled || asksForAll));
    if (isSampled) {
        m_text->setText(tr("Only %1 were checked. Any block can be chosen below.")
                            .arg(QString::fromStdString(tracedBlocksText(timeline->trace()))));
    } else {
        m_text->setText(tr("All blocks are checked, after each edit too."));
    }
    m_button->setText(asksForAll ? tr("Check a Sample") : tr("Check All Blocks"));
}

} // namespace warplens
