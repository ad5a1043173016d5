#pragma once

#include <QWidget>

class QComboBox;
class QToolButton;

namespace warplens {

class Workspace;

/// Shows all of a figure's grids, or one alone. A few short names get a button each, and others a list.
class GridChooser : public QWidget {
public:
    explicit GridChooser(Workspace& workspace);

private:
    /// 0 stands for all grids, and 1 for the first.
    void choose(int choice);
    void refresh();

    Workspace& m_workspace;
    QList<QToolButton*> m_buttons;
    QComboBox* m_list;
    QStringList m_names;
};

} // namespace warplens
