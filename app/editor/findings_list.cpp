#include "app/editor/findings_list.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/fonts.hpp"
#include "core/base/text.hpp"
#include "core/kernel/trace/report.hpp"

namespace warplens {
namespace {

constexpr int findingRole = Qt::UserRole;
constexpr int errorRole = Qt::UserRole + 1;

} // namespace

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
        if (const QVariant place = item->data(findingRole); place.isValid()) {
            m_workspace.showFinding(place.toPoint().x(), place.toPoint().y());
        } else if (const QVariant error = item->data(errorRole); error.isValid()) {
            Q_EMIT errorChosen(m_errorSpans[error.toInt()]);
        }
    };
    connect(this, &QListWidget::itemClicked, this, goTo);
    connect(this, &QListWidget::itemActivated, this, goTo);
}

void FindingsList::refresh() {
    const std::optional<Diagnostic>& error = m_workspace.error();
    const std::string identity = error ? "" : traceOf(m_workspace.result()).identity;
    if (std::exchange(m_shown, identity) == identity && !identity.empty()) {
        return;
    }
    clear();
    m_errorSpans.clear();
    if (!error) {
        listFindings();
    } else if (m_workspace.isTracing()) {
        listErrors(*error);
    }
    setVisible(count() > 0);
    fitHeight();
}

void FindingsList::listErrors(const Diagnostic& first) {
    std::vector all{first};
    all.insert(all.end(), first.further.begin(), first.further.end());
    if (std::ranges::none_of(all, [](const Diagnostic& error) { return error.span.has_value(); })) {
        return;
    }
    for (const Diagnostic& error : all) {
        const QString start = error.span ? tr("Line %1: ").arg(lineAt(m_workspace.source(), error.span->begin)) : "";
        auto* const item = new QListWidgetItem(start + QString::fromStdString(describe(error, asFields)), this);
        if (error.span) {
            item->setData(errorRole, static_cast<int>(m_errorSpans.size()));
            m_errorSpans.push_back(*error.span);
        }
    }
}

void FindingsList::listFindings() {
    const std::shared_ptr<const trace::Sequence>& sequence = traceOf(m_workspace.result()).sequence;
    for (int launch = 0; sequence && launch < std::ssize(sequence->launches); ++launch) {
        const trace::Report& report = sequence->launches[launch];
        const QString start = sequence->plan.launches.size() > 1 ? tr("Launch %1, ").arg(launch + 1) : "";
        for (int number = 0; const trace::Finding& finding : report.trace.findings) {
            const std::string line = report.trace.lines.nameOf(finding.line);
            auto* const item = new QListWidgetItem(
                QString("%1%2%3, %4")
                    .arg(start, QString::fromStdString(start.isEmpty() ? capitalised(line) : line),
                         report.isGuessed ? tr(" (guessed launch)") : "", QString::fromStdString(toString(finding))),
                this);
            item->setData(findingRole, QPoint(launch, number++));
            item->setToolTip(report.isGuessed ? tr("The grey values of the launch are guesses, and may be the cause.")
                                              : "");
        }
    }
}

void FindingsList::resizeEvent(QResizeEvent* event) {
    QListWidget::resizeEvent(event);
    fitHeight();
}

void FindingsList::fitHeight() {
    const int tallestPx = m_errorSpans.empty() ? 96 : 160;
    doItemsLayout();
    setFixedHeight(count() > 0 ? std::min(tallestPx, visualItemRect(item(count() - 1)).bottom() -
                                                         visualItemRect(item(0)).top() + 3)
                               : 0);
}

} // namespace warplens
