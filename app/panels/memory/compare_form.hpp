#pragma once

#include <QWidget>

class QLabel;

namespace warplens {

class ExpressionBox;
class ShortList;
class Workspace;

/// Chooses two fragments to compare, and shows the verdict and the map of registers.
class CompareForm : public QWidget {
public:
    explicit CompareForm(Workspace& workspace);

    void refresh();

private:
    Workspace& m_workspace;
    ExpressionBox* m_from;
    ExpressionBox* m_to;
    QLabel* m_verdict;
    QLabel* m_hint;
    QLabel* m_mapTitle;
    ShortList* m_map;
};

} // namespace warplens
