#pragma once

#include <QWidget>

#include <vector>

class QLabel;
class QTabBar;

namespace warplens {

class BanksForm;
class CompareForm;
class Workspace;
struct ViewType;

/// Chooses among the views of a source's values, and holds the form of each.
class MemoryPane : public QWidget {
    Q_OBJECT

public:
    explicit MemoryPane(Workspace& workspace);

Q_SIGNALS:
    void reported(const QString& message);
    /// A view with a form has been chosen, here or by opening a document.
    void needed();

private:
    void refresh();

    Workspace& m_workspace;
    QTabBar* m_kinds;
    QLabel* m_introduction;
    BanksForm* m_banks;
    CompareForm* m_handover;
    std::vector<const ViewType*> m_views; ///< One for each tab.
    bool m_showsForm = false;
};

} // namespace warplens
