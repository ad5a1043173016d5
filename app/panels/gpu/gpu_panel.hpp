#pragma once

#include "core/figure/model/evidence.hpp"

#include <QWidget>

class QComboBox;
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
    GpuPanel(Workspace& workspace, const Verifier& verifier);

    /// A dock does not ask how high wrapped text is at its width, so this has the answer.
    [[nodiscard]] QSize minimumSizeHint() const override;

Q_SIGNALS:
    void differenceChosen(const warplens::CellRef& cell);
    void heightChanged();

protected:
    bool event(QEvent* event) override;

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
    int m_neededHeight = 0;
};

} // namespace warplens
