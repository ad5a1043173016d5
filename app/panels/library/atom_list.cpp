#include "app/panels/library/atom_list.hpp"

#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/base/examples.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/instantiate.hpp"

#include <QLineEdit>
#include <QScopedValueRollback>
#include <QStandardItemModel>
#include <QTreeView>
#include <QVBoxLayout>

#include <map>

namespace warplens {
namespace {

constexpr int sourceRole = Qt::UserRole;
constexpr int viewRole = sourceRole + 1;

QStandardItem* addHeading(QStandardItemModel& model, const QString& title) {
    auto* const heading = new QStandardItem(title);
    heading->setFont(embeddedFont(Font::Bold, 12));
    heading->setSelectable(false);
    model.appendRow(heading);
    return heading;
}

QStandardItem* addRow(QStandardItem& heading, const std::string& label, const std::string& source) {
    auto* const row = new QStandardItem(QString::fromStdString(label));
    row->setData(QString::fromStdString(source), sourceRole);
    heading.appendRow(row);
    return row;
}

void addAtom(QStandardItem& heading, const CatalogueEntry& entry) {
    addRow(heading, std::string(unqualified(entry.name)), exampleOf(entry))
        ->setToolTip(toToolTip(QString::fromStdString(entry.name + '\n' + entry.ptx)));
}

} // namespace

AtomList::AtomList(const Catalogue& catalogue)
    : m_catalogue(catalogue), m_search(new QLineEdit), m_tree(new QTreeView), m_model(new QStandardItemModel(this)) {
    m_search->setObjectName("search");
    m_search->setAccessibleName(tr("Search atoms"));
    m_search->setPlaceholderText(tr("Search atoms, e.g. 16x8 bf16"));
    m_search->setClearButtonEnabled(true);
    m_tree->setObjectName("atoms");
    m_tree->setAccessibleName(tr("Examples and atoms"));
    m_tree->setModel(m_model);
    m_tree->setHeaderHidden(true);
    m_tree->setIndentation(12);
    m_tree->setUniformRowHeights(true);
    m_tree->setTextElideMode(Qt::ElideMiddle);
    m_tree->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_tree->setFont(embeddedFont(Font::Regular, 12));

    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 8, 6, 0);
    layout->addWidget(m_search);
    layout->addWidget(m_tree);
    fill();

    const auto choose = [this](const QModelIndex& index) {
        if (const QVariant source = index.data(sourceRole); source.isValid()) {
            const QScopedValueRollback guard(m_isChoosing, true);
            Q_EMIT chosen(source.toString(), index.data(viewRole).toString());
        }
    };
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated}) {
        connect(m_tree, signal, this, [this](const QModelIndex& index) {
            if (index.data(sourceRole).isValid()) {
                Q_EMIT done();
            }
        });
    }
    connect(m_tree, &QTreeView::expanded, this, &AtomList::fillGroup);
    connect(m_search, &QLineEdit::textChanged, this, &AtomList::fill);
    connect(m_search, &QLineEdit::returnPressed, this, &AtomList::chooseFirstMatch);
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [choose](const QItemSelection& selected) { choose(selected.indexes().value(0)); });
}

void AtomList::follow(const std::string& source) {
    if (!m_isChoosing && m_tree->currentIndex().data(sourceRole).toString().toStdString() != source) {
        m_tree->clearSelection();
    }
}

void AtomList::focusSearch() {
    m_search->setFocus();
    m_search->selectAll();
}

void AtomList::fill() {
    const std::string query = m_search->text().trimmed().toStdString();
    m_model->clear();
    QStandardItem* heading = nullptr;
    std::map<std::string, QStandardItem*> groups;
    if (query.empty()) {
        heading = addHeading(*m_model, tr("Examples"));
        for (const Example& example : builtInExamples()) {
            addRow(*heading, example.title, example.source)->setData(QString::fromStdString(example.view), viewRole);
        }
    }
    for (const CatalogueEntry& entry : m_catalogue.entries()) {
        if (!matchesQuery(entry, query)) {
            continue;
        }
        QStandardItem*& group = groups[entry.group];
        heading = group = group != nullptr ? group : addHeading(*m_model, QString::fromStdString(entry.group));
        // Closed groups get the rest when they are opened.
        if (!query.empty() || !group->hasChildren()) {
            addAtom(*group, entry);
        }
    }
    if (heading == nullptr) {
        addHeading(*m_model, tr("No atom matches"))->setEnabled(false);
    }
    if (query.empty()) {
        m_tree->expand(m_model->index(0, 0));
    } else {
        m_tree->expandAll();
    }
}

void AtomList::fillGroup(const QModelIndex& index) {
    QStandardItem& heading = *m_model->itemFromIndex(index);
    if (!m_search->text().trimmed().isEmpty()) {
        return;
    }
    const std::string group = heading.text().toStdString();
    int row = 0;
    for (const CatalogueEntry& entry : m_catalogue.entries()) {
        if (entry.group == group && row++ >= heading.rowCount()) {
            addAtom(heading, entry);
        }
    }
}

void AtomList::chooseFirstMatch() {
    if (const QModelIndex first = m_model->index(0, 0, m_model->index(0, 0)); first.isValid()) {
        m_tree->setCurrentIndex(first);
        Q_EMIT done();
    }
}

} // namespace warplens
