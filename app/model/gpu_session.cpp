#include "app/model/gpu_session.hpp"

#include "app/model/preferences.hpp"

#include <chrono>

namespace warplens {
namespace {

constexpr std::chrono::minutes maxIdle(5);

} // namespace

WorkerOptions storedWorkerOptions(const Preferences& preferences) {
    WorkerOptions options{preferences.value("worker/command").toString().toStdString()};
    const double seconds = preferences.value("worker/timeout").toDouble();
    options.timeoutSeconds = seconds >= 1 && seconds <= 1e6 ? seconds : options.timeoutSeconds;
    options.device = preferences.value("worker/device").toInt();
    return options;
}

GpuSession::GpuSession(Preferences& preferences, WorkerOptions options)
    : m_preferences(preferences), m_options(std::move(options)) {
    // The worker's process belongs to the thread that started it.
    m_thread.setMaxThreadCount(1);
    m_thread.setExpiryTimeout(-1);
    m_idle.setSingleShot(true);
    m_idle.setInterval(maxIdle);
    connect(&m_idle, &QTimer::timeout, this, [this] { m_thread.start([this] { m_worker.release(); }); });
}

GpuSession::~GpuSession() {
    m_thread.start([this] { m_worker.release(); });
    m_thread.waitForDone();
}

void GpuSession::setOptions(WorkerOptions options) {
    m_options = std::move(options);
    m_preferences.setValue("worker/command", QString::fromStdString(m_options.command));
    m_preferences.setValue("worker/timeout", m_options.timeoutSeconds);
    m_preferences.setValue("worker/device", m_options.device);
}

void GpuSession::submit(QObject* receiver, const std::stop_token& cancellation, Task task) {
    const Reply reply = [this, alive = QPointer(receiver), cancellation](std::function<void()> work) {
        QMetaObject::invokeMethod(this, [alive, cancellation, work = std::move(work)] {
            if (alive && !cancellation.stop_requested()) {
                work();
            }
        });
    };
    m_idle.stop();
    m_thread.start([this, cancellation, reply, task = std::move(task)] {
        if (!cancellation.stop_requested()) {
            task(m_worker, reply);
        }
        QMetaObject::invokeMethod(this, [this] { m_idle.start(); });
    });
}

} // namespace warplens
