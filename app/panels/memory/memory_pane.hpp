#pragma once

#include "core/views/banks/banks_options.hpp"

#include <QWidget>

class QLabel;
class QTabBar;

namespace warplens {

class BanksForm;
class CompareForm;
class Workspace;

/// Chooses between the subject's figure and the studies, and holds the form of each.
class MemoryPane : public QWidget {
    Q_OBJECT

public:
    explicit MemoryPane(Workspace& workspace);

    void choose(Study::Kind kind);

Q_SIGNALS:
    void reported(const QString& message);
    /// A study has begun, here or by opening a document.
    void needed();

private:
    void refresh();

    Workspace& m_workspace;
    QTabBar* m_kinds;
    QLabel* m_introduction;
    BanksForm* m_banks;
    CompareForm* m_handover;
    Study::Kind m_shown = Study::Kind::None;
};

} // namespace warplens
