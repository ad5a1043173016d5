#pragma once

#include "app/model/gpu_session.hpp"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace warplens {

/// Where the probes run: the worker's command, its GPU, and how long to wait for it.
class WorkerDialog : public QDialog {
public:
    WorkerDialog(GpuSession& session, QWidget* parent);

    void accept() override;

private:
    [[nodiscard]] WorkerOptions options() const;
    void findDevices();
    void showGreeting(const Greeting& greeting);

    GpuSession& m_session;
    QLineEdit* m_command;
    QComboBox* m_device;
    QSpinBox* m_timeout;
    QLabel* m_status;
    LatestJob m_search;
};

} // namespace warplens
