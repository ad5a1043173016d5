#include "app/editor/findings_list.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/fonts.hpp"
#include "core/kernel/trace/report.hpp"

namespace warplens {

FindingsList::FindingsList(Workspace& workspace) : m_workspace(workspace) {
    setObjectName("findings");
    setAccessibleName(tr("Findings"));
    setFont(embeddedFont(Font::Regular, 12));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    setWordWrap(true);
    viewport()->setCursor(Qt::PointingHandCursor);
    hide();
    const auto goTo = [this](const QListWidgetItem* item) {
        const QPoint place = item->data(Qt::UserRole).toPoint();
        m_workspace.showFinding(place.x(), place.y());
    };
    connect(this, &QListWidget::itemClicked, this, goTo);
    connect(this, &QListWidget::itemActivated, this, goTo);
}

void FindingsList::refresh() {
    const TraceAnalysis traced = m_workspace.error() ? TraceAnalysis() : traceOf(m_workspace.result());
    if (std::exchange(m_shown, traced.identity) == traced.identity) {
        return;
    }
    clear();
    for (int launch = 0; traced.sequence && launch < std::ssize(traced.sequence->launches); ++launch) {
        const QString start =
            traced.sequence->plan.launches.size() > 1 ? tr("Launch %1, line").arg(launch + 1) : tr("Line");
        for (int number = 0; const trace::Finding& finding : traced.sequence->launches[launch].trace.findings) {
            auto* const item = new QListWidgetItem(
                QString("%1 %2, %3")
                    .arg(start, QString::number(finding.line), QString::fromStdString(toString(finding))),
                this);
            item->setData(Qt::UserRole, QPoint(launch, number++));
        }
    }
    setVisible(count() > 0);
    fitHeight();
}

void FindingsList::resizeEvent(QResizeEvent* event) {
    QListWidget::resizeEvent(event);
    fitHeight();
}

void FindingsList::fitHeight() {
    constexpr int tallestPx = 76;
    doItemsLayout();
    setFixedHeight(count() > 0 ? std::min(tallestPx, visualItemRect(item(count() - 1)).bottom() -
                                                         visualItemRect(item(0)).top() + 3)
                               : 0);
}

} // namespace warplens
