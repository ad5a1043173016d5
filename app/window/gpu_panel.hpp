#pragma once

#include "core/analysis/evidence.hpp"

#include <QWidget>

class QLabel;
class QListWidget;
class QProgressBar;

namespace warplens {

class Verifier;
class Workspace;

/// The state of the verification: running, the verdict and its differences, or why there is none.
class GpuPanel : public QWidget {
    Q_OBJECT

public:
    GpuPanel(const Workspace& workspace, const Verifier& verifier);

Q_SIGNALS:
    void differenceChosen(const warplens::CellRef& cell);

private:
    void refresh();

    const Workspace& m_workspace;
    const Verifier& m_verifier;
    QLabel* m_verdict;
    QProgressBar* m_progress;
    QListWidget* m_differences;
};

} // namespace warplens
