#pragma once

#include "core/base/diagnostic.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QTreeView;

namespace warplens {

class FieldsForm;
class NamesModel;
class Workspace;

/// What the source holds: its dialect, the names that it leaves open, and the names that it sets.
class NamesPane : public QWidget {
    Q_OBJECT

public:
    explicit NamesPane(Workspace& workspace);

    /// Puts the caret where the user most likely wants it: in a field that is needed, or else in the filter.
    void takeFocus();

Q_SIGNALS:
    /// The user chose the name that is set there.
    void chosen(Span span);
    /// The user has settled on a name, with a click or with Enter.
    void done();

private:
    void refresh();
    void choose(const QModelIndex& index);

    Workspace& m_workspace;
    QComboBox* m_dialect;
    QLineEdit* m_filter;
    QLineEdit* m_folders;
    FieldsForm* m_fields;
    QTreeView* m_list;
    NamesModel* m_model;
    QLabel* m_empty;
    bool m_isRefreshing = false;
};

} // namespace warplens
