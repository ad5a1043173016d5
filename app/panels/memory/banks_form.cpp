#include "app/panels/memory/banks_form.hpp"

#include "app/model/workspace.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/expression_box.hpp"
#include "app/widgets/fonts.hpp"
#include "app/widgets/short_list.hpp"
#include "core/base/text.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/layout_source.hpp"
#include "core/views/banks/wording.hpp"
#include "core/views/common/expressions.hpp"

#include <QClipboard>
#include <QFormLayout>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace warplens {
namespace {

void showCost(QTreeWidgetItem& item, bool isBad, const Workspace& workspace) {
    const Colours& colours = coloursOf(workspace.view().theme);
    item.setForeground(1, QColor::fromRgb(isBad ? colours.warning : colours.softInk));
}

} // namespace

BanksForm::BanksForm(Workspace& workspace)
    : m_workspace(workspace),
      m_shared(new ExpressionBox("smem", tr("Shared-memory layout"),
                                 [this](std::string text) {
                                     m_workspace.editOptions<BanksOptions>([&](BanksOptions& options) {
                                         options.smem = std::move(text);
                                         options.preview = 0;
                                     });
                                 })),
      m_global(new ExpressionBox("gmem", tr("Global-memory layout"),
                                 [this](std::string text) {
                                     m_workspace.editOptions<BanksOptions>(
                                         [&](BanksOptions& options) { options.gmem = std::move(text); });
                                 })),
      m_copies(new ShortList("copies", tr("Tiled copies"), 5)), m_facts(plainLabel("copyFacts")),
      m_search(new QPushButton(tr("Find a fix"))), m_fixes(new ShortList("fixes", tr("Fixes to preview"), 5)),
      m_remark(plainLabel("fixRemark")), m_copyCpp(new QPushButton(tr("Copy as C++"))),
      m_copyPython(new QPushButton(tr("Copy as Python"))) {
    m_shared->lineEdit()->setPlaceholderText(tr("a layout"));
    m_global->lineEdit()->setPlaceholderText(tr("optional, for sectors"));
    m_copies->setTextElideMode(Qt::ElideLeft);
    m_search->setObjectName("findFix");
    m_search->setCheckable(true);
    m_search->setToolTip(tr("Searches swizzles and paddings for all the ticked copies together"));
    m_copyCpp->setObjectName("copyCpp");
    m_copyPython->setObjectName("copyPython");
    m_facts->setProperty("quiet", true);
    m_facts->setFont(embeddedFont(Font::Regular, 12));
    m_remark->setFont(embeddedFont(Font::Regular, 12));

    auto* const fields = new QFormLayout;
    fields->setVerticalSpacing(4);
    fields->addRow(tr("Shared"), m_shared);
    fields->addRow(tr("Global"), m_global);
    auto* const buttons = new QHBoxLayout;
    buttons->addWidget(m_copyCpp);
    buttons->addWidget(m_copyPython);
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(fields);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_copies, m_search, m_fixes, m_remark}) {
        column->addWidget(widget);
    }
    column->addLayout(buttons);
    column->addWidget(m_facts);
    connectControls();
}

void BanksForm::connectControls() {
    connect(m_copies, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        m_workspace.editOptions<BanksOptions>(
            [name = item->text(0).toStdString()](BanksOptions& options) { options.toggleCopy(name); });
    });
    connect(m_copies, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        const std::vector<std::string> copies = m_workspace.recipe().viewOptions.get<BanksOptions>().copies;
        const auto found = std::ranges::find(copies, item != nullptr ? item->text(0).toStdString() : "");
        if (found != copies.end()) {
            m_workspace.editOptions<BanksOptions>(
                [copy = found - copies.begin()](BanksOptions& options) { options.goTo(copy); });
        }
    });
    connect(m_search, &QPushButton::clicked, this, [this](bool isOn) {
        m_workspace.editOptions<BanksOptions>([=](BanksOptions& options) {
            options.seeksFixes = isOn;
            options.preview = isOn ? 1 : 0;
        });
    });
    connect(m_fixes, &QTreeWidget::currentItemChanged, this, [this] {
        m_workspace.editOptions<BanksOptions>(
            [row = std::max(0, m_fixes->currentIndex().row())](BanksOptions& options) { options.preview = row; });
    });
    connect(m_copyCpp, &QPushButton::clicked, this, [this] { copyFix(toCpp, "C++"); });
    connect(m_copyPython, &QPushButton::clicked, this, [this] { copyFix(toPython, "Python"); });
}

void BanksForm::copyFix(std::string (*write)(const ComposedLayout&), const QString& language) {
    const Result& result = m_workspace.result();
    // Until one is previewed, the best.
    const std::size_t layout = std::max<std::size_t>(1, result.viewOptions.get<BanksOptions>().preview);
    if (const MemoryReport* const report = memoryReportOf(result); report != nullptr && layout < report->layouts()) {
        QGuiApplication::clipboard()->setText(QString::fromStdString(write(report->fix(layout)->layout)));
        Q_EMIT reported(
            tr("Copied the layout with %1 as %2").arg(QString::fromStdString(report->fix(layout)->change), language));
    }
}

void BanksForm::refresh() {
    const Result& result = m_workspace.result();
    const std::vector<std::string> layouts =
        result.outline ? namesThatFit(*result.outline, isRouteLayout) : std::vector<std::string>();
    m_shared->offer(layouts, result.viewOptions.get<BanksOptions>().smem);
    m_global->offer(layouts, result.viewOptions.get<BanksOptions>().gmem);
    showCopies(memoryReportOf(result));
    showFixes(memoryReportOf(result));
}

void BanksForm::showCopies(const MemoryReport* report) {
    const QSignalBlocker blocker(m_copies);
    const Result& result = m_workspace.result();
    const auto options = result.viewOptions.get<BanksOptions>();
    const std::vector<std::string> names = copiesOnOffer(options, result.outline.get());
    const std::size_t drawn = report != nullptr ? copyToDraw(*report, options) : 0;
    m_copies->setRowCount(names.size());
    for (std::size_t row = 0; row < names.size(); ++row) {
        const auto copy =
            static_cast<std::size_t>(std::ranges::find(options.copies, names[row]) - options.copies.begin());
        const bool isCounted = report != nullptr && copy < report->copies.size();
        const Rating rating = isCounted ? ratingOf(*report, options.preview, copy) : Rating();
        QTreeWidgetItem& item = m_copies->setRow(row, names[row], rating.text);
        item.setCheckState(0, copy < options.copies.size() ? Qt::Checked : Qt::Unchecked);
        showCost(item, rating.isBad, m_workspace);
        if (isCounted && copy == drawn) {
            m_copies->setCurrentItem(&item);
        }
    }
    const QString hint = names.empty() ? tr("Give a name to a layout and to a tiled copy in the source.")
                                       : tr("Tick the copy that writes the tile, and those that read it.");
    m_facts->setText(report != nullptr ? QString::fromStdString(join(factsOf(*report, options.preview, drawn), " "))
                                       : hint);
}

void BanksForm::showFixes(const MemoryReport* report) {
    const QSignalBlocker blocker(m_fixes);
    const auto options = m_workspace.result().viewOptions.get<BanksOptions>();
    const bool hasFixes = report != nullptr && report->layouts() > 1;
    m_search->setChecked(options.seeksFixes);
    m_search->setEnabled(options.seeksFixes || (report != nullptr && report->shared));
    m_fixes->setRowCount(hasFixes ? report->layouts() : 0);
    for (std::size_t layout = 0; hasFixes && layout < report->layouts(); ++layout) {
        const Fix* const fix = report->fix(layout);
        const Rating rating = ratingOf(*report, layout);
        QTreeWidgetItem& item =
            m_fixes->setRow(layout, fix != nullptr ? fix->change : tr("As given").toStdString(), rating.text);
        item.setToolTip(0, toToolTip(QString::fromStdString(report->textOf(layout) +
                                                            (fix != nullptr ? '\n' + outcomeOf(*fix) : ""))));
        showCost(item, rating.isBad, m_workspace);
        if (layout == options.preview) {
            m_fixes->setCurrentItem(&item);
        }
    }
    m_remark->setText(report != nullptr ? QString::fromStdString(remarkOn(*report)) : QString());
    m_remark->setVisible(!m_remark->text().isEmpty());
    m_copyCpp->setVisible(hasFixes);
    m_copyPython->setVisible(hasFixes);
}

} // namespace warplens
