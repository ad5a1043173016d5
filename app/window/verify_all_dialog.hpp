#pragma once

#include "app/model/gpu_session.hpp"

#include <QDialog>

class QLabel;
class QProgressBar;
class QPushButton;
class QTreeWidget;

namespace warplens {

struct Figure;

/// Asks for a file, and writes the report as JSON or text, by its ending. `figure` is as for textReport.
void saveReport(QWidget* parent, const Verification& verification, const Figure* figure,
                const QStringList& inputs = {});

/// Verifies the whole catalogue, from when it opens until it is done or closed.
class VerifyAllDialog : public QDialog {
public:
    VerifyAllDialog(GpuSession& session, const Catalogue& catalogue, QWidget* parent);

private:
    void add(const Verdict& verdict);
    void finish(std::shared_ptr<const Verification> result, const std::string& problem);

    QLabel* m_status;
    QProgressBar* m_progress;
    QTreeWidget* m_list;
    QPushButton* m_save = nullptr;
    std::vector<Verdict> m_verdicts;
    std::shared_ptr<const Verification> m_result;
    LatestJob m_run;
};

} // namespace warplens
