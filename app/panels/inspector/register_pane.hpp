#pragma once

#include "core/figure/model/figure.hpp"

#include <QWidget>

class QLabel;
class QPushButton;
class QTabBar;
class QTableView;

namespace warplens {

class RegisterModel;
class Workspace;

/// For one grid: its index formulas, and the selected thread's register file. Rows and cells select each other.
class RegisterPane : public QWidget {
    Q_OBJECT

public:
    explicit RegisterPane(Workspace& workspace);

    /// Puts the formulas on the clipboard as a CUDA function.
    void copyFormulas();

Q_SIGNALS:
    void pointedAt(const warplens::Selection& selection);
    void chosen(const warplens::CellRef& ref);
    void tableShown(bool isShown);
    void reported(const QString& message);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void setUpTable();
    void refresh();
    void showGrids();
    void showGrid();

    Workspace& m_workspace;
    QTabBar* m_grids;
    QPushButton* m_copy;
    QLabel* m_formulas;
    QLabel* m_explanation;
    QLabel* m_title;
    QTableView* m_table;
    RegisterModel* m_model;
    std::shared_ptr<const Figure> m_figure; ///< While the user types, it is behind the workspace's.
    Selection m_shown;
    bool m_isUpdating = false;
};

} // namespace warplens
