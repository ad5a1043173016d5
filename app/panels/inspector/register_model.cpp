#include "app/panels/inspector/register_model.hpp"

#include "core/figure/model/registers.hpp"

#include <QGuiApplication>
#include <QPalette>

namespace warplens {

void RegisterModel::show(std::shared_ptr<const Figure> figure, std::size_t grid, std::optional<std::int32_t> thread) {
    if (!figure || !thread || grid >= figure->grids.size() || !hasValuesOf(figure->grids[grid], *thread)) {
        figure = nullptr;
    }
    if (figure == m_figure && (!figure || (grid == m_grid && thread == m_thread))) {
        return;
    }
    beginResetModel();
    m_figure = std::move(figure);
    m_grid = grid;
    m_thread = thread.value_or(0);
    m_columns = m_figure ? valueColumns(this->grid()) : std::vector<std::string>();
    endResetModel();
}

Selection RegisterModel::selectionOf(int row) const {
    const Ownership& ownership = *grid().ownership();
    const std::optional<Cell> cell = ownership.cellAt(ownership.indexOf({m_thread, row}));
    return {cell ? std::optional(CellRef{m_grid, *cell}) : std::nullopt, m_thread};
}

int RegisterModel::rowOf(const CellRef& ref) const {
    if (m_figure && ref.grid == m_grid) {
        for (const Owner& owner : grid().ownership()->ownersOf(ref.cell)) {
            if (owner.thread == m_thread) {
                return owner.value;
            }
        }
    }
    return -1;
}

int RegisterModel::rowCount(const QModelIndex& parent) const {
    return m_figure && !parent.isValid() ? static_cast<int>(grid().ownership()->valuesPerThread()) : 0;
}

int RegisterModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant RegisterModel::data(const QModelIndex& index, int role) const {
    if (index.isValid() && role == Qt::DisplayRole) {
        return QString::fromStdString(valueRow(grid(), {m_thread, index.row()})[index.column()]);
    }
    // The values that share a register share a stripe.
    if (index.isValid() && role == Qt::BackgroundRole && registerOf(grid(), index.row()) % 2 == 1) {
        return QGuiApplication::palette().alternateBase();
    }
    return {};
}

QVariant RegisterModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool isTitle =
        orientation == Qt::Horizontal && role == Qt::DisplayRole && section >= 0 && section < std::ssize(m_columns);
    return isTitle ? QString::fromStdString(m_columns[section]) : QVariant();
}

} // namespace warplens
