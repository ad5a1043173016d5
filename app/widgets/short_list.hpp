#pragma once

#include <QTreeWidget>

namespace warplens {

/// A list of two columns that is as high as its rows, up to a limit.
class ShortList : public QTreeWidget {
public:
    ShortList(const char* name, const QString& label, int maxRows);

    /// Rows that are there stay, so this may be called while one is being clicked.
    void setRowCount(std::size_t count);
    QTreeWidgetItem& setRow(std::size_t row, const std::string& first, const std::string& second);

private:
    int m_maxRows;
};

} // namespace warplens
