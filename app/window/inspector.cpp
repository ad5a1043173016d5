#include "app/window/inspector.hpp"

#include "app/canvas/fonts.hpp"
#include "app/window/appearance.hpp"
#include "app/window/workspace.hpp"
#include "core/drawing/palette.hpp"
#include "core/figure/inspection.hpp"
#include "core/figure/selection.hpp"

namespace warplens {
namespace {

QString paragraph(const char* style, std::string_view text) {
    return QString("<p class=%1>%2</p>").arg(style, toHtml(text));
}

QString chainHtml(const Chain& chain) {
    QString html = "<table cellpadding=2>";
    for (const Step& step : chain) {
        const bool follows = &step != chain.data() && step.label != "or";
        html += QString("<tr><td class=quiet width=18>%1</td><td class=quiet width=78>%2</td><td><b>%3</b> "
                        "<span class=quiet>%4</span></td></tr>")
                    .arg(follows ? "→" : "", toHtml(step.label), toHtml(step.value), toHtml(step.detail));
    }
    return html + "</table>";
}

QString tableHtml(const Table& table) {
    QString html = paragraph("heading", table.title) + "<table width=100% cellpadding=2 cellspacing=0>";
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        html += row % 2 == 1 ? "<tr class=shaded>" : "<tr>";
        for (const std::string& entry : table.rows[row]) {
            html += QString("<td class=%1>%2</td>").arg(row == 0 ? "quiet" : "small", toHtml(entry));
        }
        html += "</tr>";
    }
    return html + "</table>";
}

QString inspectorHtml(const Figure& figure, const View& view) {
    const Inspection inspection = inspect(figure, view);
    QString html = paragraph("title", view.selection.empty() ? figure.title : inspection.heading);
    if (view.selection.empty()) {
        html += paragraph("small", figure.subtitle);
    }
    if (view.selection.empty() && !figure.grids.empty()) {
        html += paragraph("body", lastThread(figure) >= 0 ? "Click a cell to follow it from thread to address, or a "
                                                            "thread in the legend to see all that it holds."
                                                          : "Click a cell to see what it stands for.");
    }
    for (const Chain& chain : inspection.chains) {
        html += chainHtml(chain);
    }
    for (const std::string& remark : inspection.remarks) {
        html += paragraph("body", remark);
    }
    QString notes = figure.reasons.empty() ? QString() : paragraph("heading", "Why this shape");
    for (const auto& [name, shape, why] : figure.reasons) {
        notes += QString("<p class=body><b>%1 = %2</b><br>%3</p>").arg(toHtml(name), toHtml(shape), toHtml(why));
    }
    for (const Note& note : figure.notes) {
        notes += paragraph("heading", note.title) + paragraph("body", note.text);
    }
    QString tables;
    for (const Table& table : inspection.tables) {
        tables += tableHtml(table);
    }
    // The notes explain a cell's chain. For a thread, its values are the answer.
    return html + (view.selection.cell ? notes + tables : tables + notes);
}

} // namespace

Inspector::Inspector(const Workspace& workspace) : m_workspace(workspace) {
    setObjectName("inspector");
    setAccessibleName(tr("Inspector"));
    setOpenLinks(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    document()->setDocumentMargin(12);
    document()->setDefaultStyleSheet(
        QString(".title, .heading, b { font-family: '%1'; font-weight: 600; }"
                ".title { font-size: 15px; margin: 0 0 6px 0; } .heading { font-size: 12px; margin: 14px 0 2px 0; }"
                ".body { font-size: 12px; color: %2; margin: 3px 0; } .small { font-size: 12px; }"
                ".quiet { font-size: 12px; color: %3; } .shaded { background: %4; }")
            .arg(embeddedFont(Font::Bold, 12).family(), cssColour(colours::softInk), cssColour(colours::muted),
                 cssColour(colours::blank)));
    refresh();
    connect(&workspace, &Workspace::viewChanged, this, &Inspector::refresh);
}

void Inspector::refresh() {
    setHtml(m_workspace.figure() ? inspectorHtml(*m_workspace.figure(), m_workspace.view()) : QString());
}

} // namespace warplens
