#include "app/panels/kernel/watch_pane.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/base/text.hpp"
#include "core/kernel/replay/watch.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QSpinBox>
#include <QTextBrowser>

namespace warplens {
namespace {

constexpr int watchLines = 5;

QString inked(const QString& html, Rgb colour) {
    return QString("<span style='color:%1'>%2</span>").arg(cssColour(colour), html);
}

QString unbroken(std::string_view text) {
    return QString::fromUtf8(text).toHtmlEscaped().replace(' ', "&nbsp;");
}

/// Such as "reads right[(4 + 1) * 8 + 2] → right[5][2] = 1".
QString lineOf(const trace::WatchedAccess& access, const Colours& colours) {
    const bool isFilled = !access.filled.empty() && access.filled != access.element;
    QString html = inked(unbroken(trace::opNames[access.op]), colours.muted) +
                   QString("&nbsp;").repeated(7 - std::ssize(trace::opNames[access.op]));
    if (isFilled) {
        html += "<b>" + unbroken(access.filled) + "</b>" + inked(" →&nbsp;", colours.muted);
    }
    html += isFilled ? unbroken(access.element) : "<b>" + unbroken(access.element) + "</b>";
    if (access.count > 1) {
        html += inked(unbroken(" and the next " + std::to_string(access.count - 1)), colours.muted);
    }
    if (!access.value.empty()) {
        html += inked(" =&nbsp;", colours.muted) + unbroken(access.value);
    }
    return "<div>" + html + "</div>";
}

QString htmlOf(const trace::Watch& watch, const Colours& colours) {
    QString html;
    for (const trace::WatchedAccess& access : watch.accesses) {
        html += lineOf(access, colours);
    }
    // Those that the line uses come first, since the others may need scrolling to.
    qsizetype used = 0;
    QStringList variables;
    for (const auto& [name, value, isInIndex, hasChanged] : watch.variables) {
        const QString number = isInIndex || hasChanged ? "<b>" + unbroken(value) + "</b>" : unbroken(value);
        variables.insert(isInIndex ? used++ : variables.size(),
                         inked(unbroken(name + "="), isInIndex ? colours.ink : colours.muted) +
                             inked(number, hasChanged ? colours.accent : colours.ink));
    }
    return html + "<div style='margin-top:5px'>" + variables.join("&nbsp;&nbsp; ") + "</div>";
}

} // namespace

WatchPane::WatchPane(Workspace& workspace)
    : m_workspace(workspace), m_thread(new QSpinBox), m_who(plainLabel("watchedThread")), m_text(new QTextBrowser) {
    setObjectName("watch");
    setAttribute(Qt::WA_StyledBackground);
    m_thread->setObjectName("watchThread");
    m_thread->setAccessibleName(tr("Watched thread"));
    m_thread->setToolTip(tr("The thread whose variables are shown. A click on a cell chooses one too."));
    m_thread->setWrapping(true);
    m_thread->setKeyboardTracking(false);
    m_thread->setFixedWidth(112);
    m_who->setProperty("quiet", true);
    m_text->setObjectName("variables");
    m_text->setAccessibleName(tr("Indices and variables"));
    m_text->setFont(embeddedFont(Font::Mono, 12));
    m_text->document()->setDocumentMargin(2);
    m_text->document()->setUndoRedoEnabled(false);
    auto* const left = new QVBoxLayout;
    left->setSpacing(3);
    left->addWidget(m_thread);
    left->addWidget(m_who);
    left->addStretch(1);
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(10, 6, 0, 0);
    row->setSpacing(10);
    row->addLayout(left);
    row->addWidget(m_text, 1);
    // A height that followed the text would move the figure with every step.
    setFixedHeight(watchLines * m_text->fontMetrics().lineSpacing() + 20);
    hide();

    connect(m_thread, &QSpinBox::valueChanged, this,
            [this](int thread) { m_workspace.select({std::nullopt, thread}); });
    connect(&workspace, &Workspace::viewChanged, this, &WatchPane::refresh);
}

void WatchPane::refresh() {
    const std::shared_ptr<const trace::Timeline>& timeline = traceOf(m_workspace.result()).timeline;
    const TracePlace& place = m_workspace.result().recipe.plan.place;
    const bool isShown = m_workspace.isTracing() && timeline && place.subject == TracePlace::Subject::Arrays &&
                         place.step < timeline->steps().size();
    setVisible(isShown);
    setEnabled(!m_workspace.error());
    if (!isShown) {
        return;
    }
    const trace::Trace& traced = timeline->trace();
    const trace::Wording& wording = traced.wording;
    const trace::TraceStep& step = timeline->steps()[place.step];
    const trace::Watch watch = trace::watchOf(*timeline, place.step, m_workspace.view().selection.thread);
    const QSignalBlocker blocker(m_thread);
    m_thread->setPrefix(wording.syclRank > 0 ? tr("Item ") : tr("Thread "));
    m_thread->setMaximum(static_cast<int>(traced.block.count()) - 1);
    m_thread->setValue(watch.thread);
    QStringList who;
    if (traced.block.rank() > 1) {
        who.append(QString::fromStdString(wording.placeOf(traced.block, watch.thread)));
    }
    if (wording.syclRank == 0) {
        who.append(tr("warp %1, lane %2").arg(watch.thread / warpSize).arg(watch.thread % warpSize));
    }
    who.append(tr("line %1, pass %2").arg(traced.lines.placeOf(step.line).line).arg(step.pass + 1));
    m_who->setText(who.join('\n'));
    const Colours& colours = coloursOf(m_workspace.view().theme);
    const QString html =
        watch.takesPart ? htmlOf(watch, colours) : inked(tr("It touches no array in this step."), colours.muted);
    if (std::exchange(m_html, html) != html) {
        m_text->setHtml(html);
    }
}

} // namespace warplens
