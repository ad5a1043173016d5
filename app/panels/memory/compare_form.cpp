#include "app/panels/memory/compare_form.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/expression_box.hpp"
#include "app/widgets/fonts.hpp"
#include "app/widgets/short_list.hpp"
#include "core/views/compare/compare_view.hpp"

#include <QFormLayout>
#include <QLabel>

namespace warplens {
namespace {

auto setterOf(Workspace& workspace, std::string CompareOptions::* member) {
    return [&workspace, member](std::string text) {
        workspace.editOptions<CompareOptions>([&](CompareOptions& options) { options.*member = std::move(text); });
    };
}

} // namespace

CompareForm::CompareForm(Workspace& workspace)
    : m_workspace(workspace), m_from(new ExpressionBox("from", tr("From"), setterOf(workspace, &CompareOptions::from))),
      m_to(new ExpressionBox("to", tr("To"), setterOf(workspace, &CompareOptions::to))),
      m_verdict(plainLabel("handoverVerdict")), m_hint(plainLabel("handoverHint")), m_mapTitle(plainLabel("mapTitle")),
      m_map(new ShortList("map", tr("Map of registers"), 16)) {
    m_verdict->setFont(embeddedFont(Font::Bold, 13));
    m_hint->setText(tr(
        "Choose an operand of each of two MMAs, such as an accumulator and the next A, or two of Triton's tensors."));
    m_hint->setProperty("quiet", true);
    m_mapTitle->setProperty("quiet", true);
    m_map->setSelectionMode(QAbstractItemView::NoSelection);
    auto* const fields = new QFormLayout;
    fields->setVerticalSpacing(4);
    fields->addRow(tr("From"), m_from);
    fields->addRow(tr("To"), m_to);
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(fields);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_verdict, m_hint, m_mapTitle, m_map}) {
        column->addWidget(widget);
    }
}

void CompareForm::refresh() {
    constexpr std::size_t maxListed = 512;
    const Result& result = m_workspace.result();
    const std::vector<std::string> operands = result.outline ? operandsIn(*result.outline) : std::vector<std::string>();
    m_from->offer(operands, result.viewOptions.get<CompareOptions>().from);
    m_to->offer(operands, result.viewOptions.get<CompareOptions>().to);
    const OperandHandover* const handover = handoverOf(result).get();
    m_verdict->setVisible(handover != nullptr);
    m_hint->setVisible(handover == nullptr);
    if (handover == nullptr) {

        m_mapTitle->clear();
        m_map->setRowCount(0);
        return;
    }
    m_verdict->setText(QString::fromStdString(std::string(movementNames[handover->verdict()])));

    const std::optional<std::int32_t> thread = m_workspace.view().selection.thread;
    const std::vector<Move> moves = handover->moves(thread);
    const QString title = thread ? tr("The registers of T%1").arg(*thread) : tr("Each thread's registers");
    const QString cut = moves.size() > maxListed ? tr(", the first %1 of %2").arg(maxListed).arg(moves.size()) : "";
    m_mapTitle->setText(moves.empty() ? QString() : title + cut);
    m_map->setRowCount(std::min(moves.size(), maxListed));
    for (std::size_t row = 0; row < std::min(moves.size(), maxListed); ++row) {
        m_map->setRow(row,
                      valueName(handover->to, moves[row].value) + " ← " +
                          sourceText(*handover, moves[row], thread.has_value()),
                      meansOf(moves[row].movement));
    }
}

} // namespace warplens
