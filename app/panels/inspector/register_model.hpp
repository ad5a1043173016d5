#pragma once

#include "core/figure/model/figure.hpp"

#include <QAbstractTableModel>

#include <memory>

namespace warplens {

/// One thread's values in one grid, a row for each. Rows are worked out as they are asked for.
class RegisterModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Shows a thread's values. The model is empty without a thread, or for a grid without owners.
    void show(std::shared_ptr<const Figure> figure, std::size_t grid, std::optional<std::int32_t> thread);

    /// The thread, and the cell of that row if it lies in the tile.
    [[nodiscard]] Selection selectionOf(int row) const;
    /// The row of a cell, or -1 if the thread does not hold it.
    [[nodiscard]] int rowOf(const CellRef& ref) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] const Grid& grid() const { return m_figure->grids[m_grid]; }

    std::shared_ptr<const Figure> m_figure; ///< Null while the model is empty.
    std::size_t m_grid = 0;
    std::int32_t m_thread = 0;
    std::vector<std::string> m_columns;
};

} // namespace warplens
