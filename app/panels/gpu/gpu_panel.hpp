#pragma once

#include "core/figure/model/evidence.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QListWidget;
class QProgressBar;
class QPushButton;

namespace warplens {

class Verifier;
class Workspace;

/// The state of the verification: running, the verdict and its differences, or why there is none.
class GpuPanel : public QWidget {
    Q_OBJECT

public:
    GpuPanel(Workspace& workspace, const Verifier& verifier);

Q_SIGNALS:
    void differenceChosen(const warplens::CellRef& cell);
    void workerRequested();

private:
    void refresh();
    void showInstructions();
    void showDifferences();

    Workspace& m_workspace;
    const Verifier& m_verifier;
    QComboBox* m_instruction;
    QLabel* m_verdict;
    QProgressBar* m_progress;
    QListWidget* m_differences;
    QPushButton* m_nextStep;
};

} // namespace warplens
