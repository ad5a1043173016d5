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

void GpuSession::submit(LatestJob& job, Task task) {
    m_idle.stop();
    job.start(m_thread, [this, task = std::move(task)](const LatestJob::Context& context) { task(m_worker, context); });
    m_thread.start([this] { QMetaObject::invokeMethod(this, [this] { m_idle.start(); }); });
}

} // namespace warplens
