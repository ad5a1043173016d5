#include "app/panels/names/names_pane.hpp"

#include "app/model/workspace.hpp"
#include "app/panels/names/fields_form.hpp"
#include "app/panels/names/names_model.hpp"
#include "app/widgets/appearance.hpp"
#include "core/base/text.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QTreeView>
#include <QVBoxLayout>

#include <array>

namespace warplens {
namespace {

QString titleOf(Dialect dialect) {
    return std::array{"C++", "Python", "Printed", "TTGIR"}[static_cast<std::size_t>(dialect)];
}

} // namespace

NamesPane::NamesPane(Workspace& workspace)
    : m_workspace(workspace), m_dialect(new QComboBox), m_filter(new QLineEdit), m_folders(new QLineEdit),
      m_fields(new FieldsForm(workspace, FieldsForm::Scope::All)), m_list(new QTreeView), m_model(new NamesModel(this)),
      m_empty(plainLabel("noNames")) {
    m_dialect->setObjectName("dialect");
    m_dialect->setAccessibleName(tr("Dialect"));
    m_dialect->setToolTip(
        tr("How the source is read. A bare 8 is dynamic in C++, and static in Python and in printed notation"));
    m_dialect->addItems({tr("Printed (auto)"), titleOf(Dialect::Cpp), titleOf(Dialect::Python),
                         titleOf(Dialect::Printed), titleOf(Dialect::Ttgir)});
    m_filter->setObjectName("nameFilter");
    m_filter->setAccessibleName(tr("Filter names"));
    m_filter->setPlaceholderText(tr("Filter"));
    m_filter->setClearButtonEnabled(true);
    m_folders->setObjectName("sourceFolders");
    m_folders->setAccessibleName(tr("Includes"));
    m_folders->setPlaceholderText(tr("folders of headers and modules, with colons between them"));
    m_list->setObjectName("names");
    m_list->setAccessibleName(tr("Names in the source"));
    m_list->setModel(m_model);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setAllColumnsShowFocus(true);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->header()->setSectionResizeMode(QHeaderView::Stretch);
    m_empty->setProperty("quiet", true);
    m_empty->setAlignment(Qt::AlignTop);
    m_empty->setText(tr("Paste a header, a kernel or a log, and its names are listed here."));

    auto* const row = new QHBoxLayout;
    row->addWidget(m_dialect);
    row->addWidget(m_filter, 1);
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 2, 6, 4);
    layout->addLayout(row);
    auto* const folders = new QHBoxLayout;
    folders->addWidget(new QLabel(tr("Includes")));
    folders->addWidget(m_folders, 1);
    layout->addLayout(folders);
    layout->addWidget(m_fields);
    layout->addWidget(m_list, 1);
    layout->addWidget(m_empty, 1);

    connect(m_dialect, &QComboBox::activated, this, [this](int index) {
        m_workspace.setDialect(index == 0 ? std::nullopt : std::optional(static_cast<Dialect>(index - 1)));
    });
    connect(m_folders, &QLineEdit::editingFinished, this, [this] {
        if (m_folders->isModified()) {
            const std::string text = m_folders->text().toStdString();
            const std::vector<std::string_view> pieces = split(text, ":");
            m_folders->setModified(false);
            m_workspace.setIncludeFolders({pieces.begin(), pieces.end()});
        }
    });
    connect(m_filter, &QLineEdit::textChanged, this, &NamesPane::refresh);
    connect(m_filter, &QLineEdit::returnPressed, this, [this] {
        const int first = m_model->rowCount({}) > 1 && !m_model->nameAt(0) ? 1 : 0;
        m_list->setCurrentIndex(m_model->index(first, 0));
        Q_EMIT done();
    });
    connect(m_list->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) { choose(selected.indexes().value(0)); });
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated}) {
        connect(m_list, signal, this, [this](const QModelIndex& index) {
            if (m_model->nameAt(index.row())) {
                Q_EMIT done();
            }
        });
    }
    connect(&workspace, &Workspace::viewRested, this, &NamesPane::refresh);
    refresh();
}

void NamesPane::takeFocus() {
    if (!m_fields->focusNeeded()) {
        m_filter->setFocus();
        m_filter->selectAll();
    }
}

void NamesPane::choose(const QModelIndex& index) {
    const std::optional<std::string> name =
        index.isValid() && !m_isRefreshing ? m_model->nameAt(index.row()) : std::nullopt;
    if (!name) {
        return;
    }
    if (const NamedValue* named = m_model->valueAt(index.row())) {
        Q_EMIT chosen(named->span);
    }
    m_workspace.chooseName(*name);
}

void NamesPane::refresh() {
    if (!m_folders->isModified()) {
        m_folders->setText(QString::fromStdString(join(m_workspace.recipe().plan.includeFolders, ":")));
    }
    if (m_workspace.isBusy()) {
        return;
    }
    const QScopedValueRollback guard(m_isRefreshing, true);
    const Result& result = m_workspace.result();
    const std::optional<Dialect>& dialect = m_workspace.recipe().options.dialect;
    m_dialect->setItemText(0, result.outline && !dialect ? tr("%1 (auto)").arg(titleOf(result.outline->dialect))
                                                         : tr("Auto"));
    m_dialect->setCurrentIndex(dialect ? static_cast<int>(*dialect) + 1 : 0);
    m_fields->refresh();

    m_model->show(result.outline, m_filter->text());
    for (int row = 0; row < m_model->rowCount({}); ++row) {
        if (m_model->valueAt(row) == nullptr) {
            m_list->setFirstColumnSpanned(row, {}, true);
        }
    }
    const bool hasNames = result.outline && !result.outline->names.empty();
    m_list->setVisible(hasNames);
    m_filter->setEnabled(hasNames);
    m_empty->setVisible(!hasNames);
    const QModelIndex drawn = m_model->index(m_model->rowOf(result.subjectName), 0);
    if (drawn != m_list->currentIndex().siblingAtColumn(0) || !m_list->selectionModel()->hasSelection()) {
        m_list->setCurrentIndex(drawn);
        m_list->scrollTo(drawn);
    }
}

} // namespace warplens
