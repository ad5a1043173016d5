#pragma once

#include <QWidget>

class QLineEdit;
class QStandardItemModel;
class QTreeView;

namespace warplens {

class Workspace;

/// The examples and the catalogue, with a search field. Choosing a row replaces the source.
class AtomList : public QWidget {
public:
    explicit AtomList(Workspace& workspace);

    void focusSearch();

private:
    void fill();
    void chooseFirstMatch();

    Workspace& m_workspace;
    QLineEdit* m_search;
    QTreeView* m_tree;
    QStandardItemModel* m_model;
};

} // namespace warplens
