#pragma once

#include <QWidget>

class QLineEdit;
class QStandardItemModel;
class QTreeView;

namespace warplens {

class Catalogue;

/// The examples and the catalogue, with a search field.
class AtomList : public QWidget {
    Q_OBJECT

public:
    explicit AtomList(const Catalogue& catalogue);

    void focusSearch();
    /// Deselects the chosen row once the editor holds another source than that row's.
    void follow(const std::string& source);

Q_SIGNALS:
    void chosen(const QString& source, const QString& view);
    /// The user has settled on a row, with a click or with Enter. The arrow keys only show each in turn.
    void done();

private:
    void fill();
    void fillGroup(const QModelIndex& index);
    void chooseFirstMatch();

    const Catalogue& m_catalogue;
    QLineEdit* m_search;
    QTreeView* m_tree;
    QStandardItemModel* m_model;
    bool m_isChoosing = false;
};

} // namespace warplens
