#include "app/panels/inspector/inspector.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/figure/drawing/colours.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/selection.hpp"

#include <QScrollBar>

#include <algorithm>
#include <utility>

namespace warplens {
namespace {

QString paragraph(const char* style, std::string_view text) {
    return QString("<p class=%1>%2</p>").arg(style, toHtml(text));
}

QString chainHtml(const Chain& chain) {
    QString html = "<table cellpadding=1 style='margin-bottom: 6px'>";
    for (const Step& step : chain) {
        const bool follows = &step != chain.data() && step.label != "or";
        html += QString("<tr><td class=quiet width=18>%1</td><td class=quiet width=78>%2</td><td><b>%3</b> "
                        "<span class=quiet>%4</span></td></tr>")
                    .arg(follows ? "→" : "", toHtml(step.label), toHtml(step.value), toHtml(step.detail));
    }
    return html + "</table>";
}

QString inspectorHtml(const Figure& figure, const View& view) {
    Inspection inspection = inspect(figure, view);
    QString html = paragraph("title", view.selection.empty() ? figure.title : inspection.heading);
    if (view.selection.empty()) {
        html += paragraph("small", figure.subtitle);
    }
    if (view.selection.empty() && !figure.grids.empty()) {
        html += paragraph("body", std::string(promptOf(figure)));
    }
    // The selected thread's first, since a cell may have many owners.
    std::vector<Chain>& chains = inspection.chains;
    const std::string selected = "T" + std::to_string(view.selection.thread.value_or(-1));
    if (const auto own = std::ranges::find(chains, selected, [](const Chain& chain) { return chain.front().value; });
        own != chains.end()) {
        std::rotate(chains.begin(), own, own + 1);
    }
    if (view.selection.thread && !view.selection.cell && inspection.remarks.empty()) {
        html += paragraph("body", statusLine(figure, view.selection) + ".");
    }
    for (const std::string& remark : inspection.remarks) {
        html += paragraph("body", remark);
    }
    for (const Chain& chain : chains) {
        html += chainHtml(chain);
    }
    html += figure.reasons.empty() ? QString() : paragraph("heading", "Why this shape");
    for (const auto& [name, shape, why] : figure.reasons) {
        html += QString("<p class=body><b>%1 = %2</b><br>%3</p>").arg(toHtml(name), toHtml(shape), toHtml(why));
    }
    for (const Note& note : figure.notes) {
        html += paragraph("heading", note.title) + paragraph("body", note.text);
    }
    return html;
}

} // namespace

Inspector::Inspector(const Workspace& workspace) : m_workspace(workspace) {
    setObjectName("inspector");
    setAccessibleName(tr("Inspector"));
    setOpenLinks(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // A bar that came and went would have the text laid out again each time. While disabled, it is not drawn.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    verticalScrollBar()->setEnabled(false);
    connect(verticalScrollBar(), &QScrollBar::rangeChanged, this,
            [this](int, int highest) { verticalScrollBar()->setEnabled(highest > 0); });
    document()->setDocumentMargin(12);
    connect(&workspace, &Workspace::viewRested, this, &Inspector::refresh);
}

void Inspector::showEvent(QShowEvent* event) {
    QTextBrowser::showEvent(event);
    refresh();
}

void Inspector::refresh() {
    if (!isVisible()) {
        return;
    }
    const Colours& colours = coloursOf(m_workspace.view().theme);
    const QString style =
        QString("<style>.title, .heading, b { font-family: '%1'; font-weight: 600; }"
                ".title { font-size: 15px; margin: 0 0 6px 0; } .heading { font-size: 12px; margin: 14px 0 2px 0; }"
                ".body { font-size: 12px; color: %2; margin: 3px 0; } .small { font-size: 12px; }"
                ".quiet { font-size: 12px; color: %3; }</style>")
            .arg(embeddedFont(Font::Bold, 12).family(), cssColour(colours.softInk), cssColour(colours.muted));
    const QString html =
        m_workspace.figure() ? style + inspectorHtml(*m_workspace.figure(), m_workspace.view()) : QString();
    // Setting it anew would also scroll it to the top.
    if (std::exchange(m_html, html) != html) {
        setHtml(html);
    }
}

} // namespace warplens
