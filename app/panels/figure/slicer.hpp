#pragma once

#include <QWidget>

class QLabel;
class QSpinBox;

namespace warplens {

class Workspace;

/// A spin box for each of a layout's modes past the second. Hidden when there are none.
class Slicer : public QWidget {
public:
    Slicer(Workspace& workspace, QWidget* parent);

private:
    void refresh();
    void apply();

    Workspace& m_workspace;
    QList<QSpinBox*> m_boxes;
    QLabel* m_more; ///< Counts the modes that have no box.
};

} // namespace warplens
