#include "app/panels/names/names_model.hpp"

#include "app/widgets/appearance.hpp"
#include "app/widgets/fonts.hpp"
#include "core/base/text.hpp"
#include "core/lang/editing/name_at.hpp"

#include <QGuiApplication>
#include <QPalette>

#include <algorithm>

namespace warplens {

void NamesModel::show(std::shared_ptr<const Outline> outline, const QString& filter) {
    const std::string wanted = lowercase(filter.trimmed().toStdString());
    std::vector<Row> rows(outline && !outline->names.empty() && !outline->endsInside && wanted.empty() ? 1 : 0);
    std::string_view heading;
    for (std::size_t index = 0; outline && index < outline->names.size(); ++index) {
        const std::string& name = outline->names[index].name;
        if (!wanted.empty() && lowercase(name).find(wanted) == std::string::npos) {
            continue;
        }
        auto [owner, word] = ownerAndWord(name);
        if (owner == "self.") {
            word = name;
        } else if (std::exchange(heading, owner) != owner) {
            const std::string_view title = owner.substr(0, owner.find_last_not_of(":.") + 1);
            rows.push_back({Row::Kind::Heading, std::string(owner.empty() ? "outermost" : title)});
        }
        rows.push_back({Row::Kind::Name, std::string(word), index});
    }
    if (rows == m_rows) {
        m_outline = std::move(outline);
        if (!rows.empty()) {
            Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, 1));
        }
        return;
    }
    beginResetModel();
    m_outline = std::move(outline);
    m_rows = std::move(rows);
    endResetModel();
}

const NamedValue* NamesModel::valueAt(int row) const {
    const Row& shown = m_rows.at(static_cast<std::size_t>(row));
    return shown.kind == Row::Kind::Name ? &m_outline->names[shown.index] : nullptr;
}

std::optional<std::string> NamesModel::nameAt(int row) const {
    if (m_rows.at(static_cast<std::size_t>(row)).kind == Row::Kind::Heading) {
        return std::nullopt;
    }
    return valueAt(row) != nullptr ? valueAt(row)->name : "";
}

int NamesModel::rowOf(const std::string& name) const {
    for (int row = 0; row < rowCount({}); ++row) {
        if (nameAt(row) == name) {
            return row;
        }
    }
    return -1;
}

int NamesModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int NamesModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : 2;
}

Qt::ItemFlags NamesModel::flags(const QModelIndex& index) const {
    return index.isValid() && nameAt(index.row()) ? QAbstractTableModel::flags(index) : Qt::NoItemFlags;
}

QVariant NamesModel::data(const QModelIndex& index, int role) const {
    const Row& row = m_rows.at(static_cast<std::size_t>(index.row()));
    const NamedValue* const named = valueAt(index.row());
    const bool isValue = index.column() == 1;
    switch (role) {
    case Qt::DisplayRole:
        if (isValue) {
            return named != nullptr ? QString::fromStdString(shortened(summaryOf(*named), 200)) : QString();
        }
        return row.kind == Row::Kind::Last ? tr("Last statement") : QString::fromStdString(row.text);
    case Qt::ToolTipRole:
        if (named == nullptr) {
            return row.kind == Row::Kind::Last ? QVariant() : toToolTip(QString::fromStdString(row.text));
        }
        return toToolTip(QString::fromStdString(
            named->name + '\n' +
            shortened(named->value ? toString(*named->value) : describe(named->whyNot, asFields), 2000)));
    case Qt::FontRole:
        return embeddedFont(row.kind == Row::Kind::Heading ? Font::Bold : Font::Regular, 12);
    case Qt::ForegroundRole: {
        // What can be drawn stands out.
        const bool isQuiet = named != nullptr && (isValue || !named->value || !hasPicture(*named->value));
        return QGuiApplication::palette().color(QPalette::Active, isQuiet ? QPalette::PlaceholderText : QPalette::Text);
    }
    default:
        return {};
    }
}

} // namespace warplens
