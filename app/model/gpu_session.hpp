#pragma once

#include "app/platform/process/warm_worker.hpp"

#include <QObject>
#include <QPointer>
#include <QThreadPool>
#include <QTimer>

namespace warplens {

class Preferences;

/// What setOptions() last kept.
[[nodiscard]] WorkerOptions storedWorkerOptions(const Preferences& preferences);

/// The window's one worker, on a thread of its own, and the user's choice of it. Tasks take turns.
/// The worker is let go after a while without one, since it holds a GPU or a Slurm allocation.
class GpuSession : public QObject {
public:
    /// Runs `work` on the UI thread, unless the task's receiver is gone or the task was cancelled.
    using Reply = std::function<void(std::function<void()> work)>;
    /// Must not throw.
    using Task = std::function<void(WarmWorker& worker, const Reply& reply)>;

    GpuSession(Preferences& preferences, WorkerOptions options);
    GpuSession(const GpuSession&) = delete;
    GpuSession& operator=(const GpuSession&) = delete;
    /// Waits for the tasks, which their owners must have cancelled.
    ~GpuSession() override;

    [[nodiscard]] const WorkerOptions& options() const { return m_options; }
    void setOptions(WorkerOptions options);

    void submit(QObject* receiver, const std::stop_token& cancellation, Task task);

private:
    Preferences& m_preferences;
    WorkerOptions m_options;
    WarmWorker m_worker;
    QTimer m_idle;
    QThreadPool m_thread;
};

} // namespace warplens
