#pragma once

#include "app/model/latest_job.hpp"
#include "app/platform/process/warm_worker.hpp"

#include <QObject>
#include <QPointer>
#include <QThreadPool>
#include <QTimer>

namespace warplens {

class Preferences;

/// The worker's options that GpuSession::setOptions() last stored.
[[nodiscard]] WorkerOptions storedWorkerOptions(const Preferences& preferences);

/// The window's one worker, on a thread of its own, and the user's choice of it. Tasks take turns.
/// The worker is stopped after a while without a task, since it holds a GPU or a Slurm allocation.
class GpuSession : public QObject {
public:
    /// A task must not throw.
    using Task = std::function<void(WarmWorker& worker, const LatestJob::Context& job)>;

    GpuSession(Preferences& preferences, WorkerOptions options);
    GpuSession(const GpuSession&) = delete;
    GpuSession& operator=(const GpuSession&) = delete;
    /// Waits for the tasks, which their owners must have cancelled.
    ~GpuSession() override;

    [[nodiscard]] const WorkerOptions& options() const { return m_options; }
    void setOptions(WorkerOptions options);

    void submit(LatestJob& job, Task task);

private:
    Preferences& m_preferences;
    WorkerOptions m_options;
    WarmWorker m_worker;
    QTimer m_idle;
    QThreadPool m_thread;
};

} // namespace warplens
