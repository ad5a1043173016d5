#pragma once

#include "core/lang/eval/evaluator.hpp"

#include <QAbstractTableModel>

#include <memory>

namespace warplens {

/// The names of a source and their values, under a heading for each struct or function. The first row stands for the
/// last statement.
class NamesModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Leaves out the names that do not contain `filter`. Rows stay in place if only their values change.
    void show(std::shared_ptr<const Outline> outline, const QString& filter);

    /// What `select` takes for that row; nothing for a heading.
    [[nodiscard]] std::optional<std::string> nameAt(int row) const;
    /// Null for a heading or the first row.
    [[nodiscard]] const NamedValue* valueAt(int row) const;
    /// The row of a name, or -1 if it is not shown.
    [[nodiscard]] int rowOf(const std::string& name) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    struct Row {
        enum class Kind : std::uint8_t { Last, Heading, Name };

        Kind kind = Kind::Last;
        std::string text;
        std::size_t index = 0; ///< Among the outline's names.

        bool operator==(const Row&) const = default;
    };

    std::shared_ptr<const Outline> m_outline;
    std::vector<Row> m_rows;
};

} // namespace warplens
