#include "app/panels/memory/banks_form.hpp"

#include "app/model/workspace.hpp"
#include "app/platform/files/files.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/dialogs.hpp"
#include "app/widgets/expression_box.hpp"
#include "app/widgets/fonts.hpp"
#include "app/widgets/short_list.hpp"
#include "core/base/text.hpp"
#include "core/views/banks/apply_fix.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/choices.hpp"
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

std::string copyIn(const QTreeWidgetItem* item) {
    return item->data(0, Qt::UserRole).toString().toStdString();
}

} // namespace

BanksForm::BanksForm(Workspace& workspace)
    : m_workspace(workspace), m_fields(new QFormLayout),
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
      m_writers(new ShortList("writers", tr("Copies that write the tile"), 2)),
      m_readers(new ShortList("readers", tr("Copies that read the tile"), 3)), m_facts(plainLabel("copyFacts")),
      m_search(new QPushButton(tr("Find a fix"))), m_fixes(new ShortList("fixes", tr("Fixes to preview"), 5)),
      m_remark(plainLabel("fixRemark")), m_apply(new QPushButton(tr("Apply"))),
      m_copyFirst(new QPushButton(tr("Copy C++"))), m_copySecond(new QPushButton(tr("Copy Python"))) {
    m_shared->lineEdit()->setPlaceholderText(tr("a layout"));
    m_global->lineEdit()->setPlaceholderText(tr("optional: its layout in global memory"));
    m_apply->setObjectName("applyFix");
    m_apply->setProperty("primary", true);
    m_apply->setToolTip(tr("Writes the fix into the source. Undo takes it out again."));
    m_search->setObjectName("findFix");
    m_search->setCheckable(true);
    m_search->setToolTip(tr("Searches swizzles and paddings for all the ticked copies together"));
    m_copyFirst->setObjectName("copyCpp");
    m_copySecond->setObjectName("copyPython");
    m_facts->setProperty("quiet", true);
    m_facts->setFont(embeddedFont(Font::Regular, 12));
    m_remark->setFont(embeddedFont(Font::Regular, 12));

    m_fields->setVerticalSpacing(4);
    m_fields->addRow(tr("Tile"), m_shared);
    m_fields->addRow(tr("Written by"), m_writers);
    m_fields->addRow(tr("Read by"), m_readers);
    m_fields->addRow(tr("Global"), m_global);
    auto* const buttons = new QHBoxLayout;
    for (QPushButton* button : {m_search, m_apply, m_copyFirst, m_copySecond}) {
        buttons->addWidget(button);
    }
    buttons->addStretch(1);
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(m_fields);
    column->addLayout(buttons);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_fixes, m_remark, m_facts}) {
        column->addWidget(widget);
    }
    connectControls();
}

void BanksForm::connectCopies(ShortList* list) {
    connect(list, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        m_workspace.editOptions<BanksOptions>(
            [name = copyIn(item)](BanksOptions& options) { options.toggleCopy(name); });
    });
    connect(list, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        const std::vector<std::string> copies = m_workspace.recipe().viewOptions.get<BanksOptions>().copies;
        const auto found = std::ranges::find(copies, item != nullptr ? copyIn(item) : "");
        if (found != copies.end()) {
            m_workspace.editOptions<BanksOptions>(
                [copy = found - copies.begin()](BanksOptions& options) { options.goTo(copy); });
        }
    });
}

void BanksForm::connectControls() {
    connectCopies(m_writers);
    connectCopies(m_readers);
    connect(m_apply, &QPushButton::clicked, this, &BanksForm::apply);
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
    connect(m_copyFirst, &QPushButton::clicked, this, [this] { copyFix(0); });
    connect(m_copySecond, &QPushButton::clicked, this, [this] { copyFix(1); });
}

std::size_t BanksForm::chosenFix() const {
    const Result& result = m_workspace.result();
    const std::size_t layout = std::max<std::size_t>(1, result.viewOptions.get<BanksOptions>().preview);
    const MemoryReport* const report = memoryReportOf(result);
    return report != nullptr && layout < report->layouts() && !m_workspace.isBusy() ? layout : 0;
}

void BanksForm::copyFix(std::size_t spelling) {
    if (const std::size_t layout = chosenFix(); layout > 0) {
        const MemoryReport& report = *memoryReportOf(m_workspace.result());
        const Spelling chosen = report.spellingsOf(layout).at(spelling);
        QGuiApplication::clipboard()->setText(QString::fromStdString(chosen.text));
        Q_EMIT reported(
            tr("Copied the layout with %1 as %2")
                .arg(QString::fromStdString(report.fix(layout)->change), QString::fromUtf8(chosen.language)));
    }
}

void BanksForm::apply() {
    const std::size_t layout = chosenFix();
    if (layout == 0) {
        return;
    }
    try {
        const WaitCursor waiting;
        Recipe edited = m_workspace.recipe();
        const AppliedFix fix =
            applyFix(edited, *memoryReportOf(m_workspace.result()), layout, {m_workspace.catalogue(), {}, readText});
        auto options = edited.viewOptions.get<BanksOptions>();
        options.preview = 0;
        edited.viewOptions.set(options);
        edited.source = fix.source;
        m_workspace.applyEdit(edited);
        Q_EMIT applied(fix.line);
        Q_EMIT reported(QString::fromStdString(toString(fix)));
    } catch (const InputError& error) {
        complain(this, tr("Could not apply the fix"), error);
    }
}

void BanksForm::refresh() {
    const Result& result = m_workspace.result();
    const std::vector<std::string> layouts =
        result.outline ? namesThatFit(*result.outline, isRouteLayout) : std::vector<std::string>();
    const std::vector<std::string> buffers =
        result.outline ? namesThatFit(*result.outline, isTritonBuffer) : std::vector<std::string>();
    m_shared->offer(buffers.empty() ? layouts : buffers, result.viewOptions.get<BanksOptions>().smem);
    m_fields->setRowVisible(m_global, buffers.empty() || !layouts.empty());
    m_global->offer(layouts, result.viewOptions.get<BanksOptions>().gmem);
    showCopies(memoryReportOf(result));
    showFixes(memoryReportOf(result));
}

void BanksForm::showCopies(const MemoryReport* report) {
    const Result& result = m_workspace.result();
    const auto options = result.viewOptions.get<BanksOptions>();
    std::vector<CopyChoice> choices =
        copyChoices(options, result.outline ? *result.outline : Outline(), m_workspace.catalogue());
    const auto indexOf = [&](const CopyChoice& choice) {
        return static_cast<std::size_t>(std::ranges::find(options.copies, choice.text) - options.copies.begin());
    };
    const std::size_t counted = report != nullptr ? report->copies.size() : 0;
    for (CopyChoice& choice : choices) {
        choice.isWriter = indexOf(choice) < counted ? report->copies[indexOf(choice)].isWriter : choice.isWriter;
    }
    const std::size_t drawn = report != nullptr ? copyToDraw(*report, options) : 0;
    for (ShortList* list : {m_writers, m_readers}) {
        const QSignalBlocker blocker(list);
        std::vector<CopyChoice> rows = choices;
        std::erase_if(rows, [&](const CopyChoice& choice) { return choice.isWriter != (list == m_writers); });
        list->setRowCount(rows.size());
        list->setCurrentItem(nullptr);
        m_fields->labelForField(list)->setVisible(!rows.empty());
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const std::size_t copy = indexOf(rows[row]);
            const Rating rating = copy < counted ? ratingOf(*report, options.preview, copy) : Rating();
            QTreeWidgetItem& item = list->setRow(row, rows[row].label, rating.text);
            item.setData(0, Qt::UserRole, QString::fromStdString(rows[row].text));
            item.setCheckState(0, copy < options.copies.size() ? Qt::Checked : Qt::Unchecked);
            showCost(item, rating.isBad, m_workspace);
            if (copy < counted && copy == drawn) {
                list->setCurrentItem(&item);
            }
        }
    }
    const QString hint = choices.empty() ? tr("Banks needs a layout and a tiled copy that have names in the source.")
                                         : tr("Tick the copy that writes the tile, and those that read it.");
    m_facts->setText(report != nullptr ? QString::fromStdString(join(factsOf(*report, options.preview, drawn), " "))
                                       : hint);
}

void BanksForm::showFixes(const MemoryReport* report) {
    const QSignalBlocker blocker(m_fixes);
    const auto options = m_workspace.result().viewOptions.get<BanksOptions>();
    const bool hasFixes = report != nullptr && report->layouts() > 1;
    m_search->setChecked(options.seeksFixes);
    m_search->setEnabled(options.seeksFixes || (report != nullptr && report->hasShared()));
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
    m_apply->setVisible(hasFixes && report->shared);
    if (hasFixes) {
        m_copyFirst->setText(tr("Copy %1").arg(QString::fromUtf8(report->spellingsOf(1).front().language)));
        m_copySecond->setText(tr("Copy %1").arg(QString::fromUtf8(report->spellingsOf(1).back().language)));
    }
    m_copyFirst->setVisible(hasFixes);
    m_copySecond->setVisible(hasFixes);
}

} // namespace warplens
