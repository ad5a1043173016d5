#include "app/platform/process/warm_worker.hpp"

#include "core/base/cancellation.hpp"

#include <algorithm>

namespace warplens {

/// A worker that found no GPU is started again, since the user may have mended that.
bool WarmWorker::isWarm(const WorkerOptions& options) {
    return m_connection && options.command == m_command && m_connection->greeting.problem.empty() &&
           m_process->isRunning();
}

Connection& WarmWorker::connect(const WorkerOptions& options, const std::stop_token& cancellation) {
    if (isWarm(options)) {
        m_process->startRun(options.timeoutSeconds, cancellation);
        return *m_connection;
    }
    release();
    m_command = options.command;
    auto process = std::make_unique<WorkerProcess>(options, cancellation);
    m_connection = std::make_unique<Connection>(*process);
    m_process = std::move(process);
    return *m_connection;
}

Greeting WarmWorker::greeting(const WorkerOptions& options, const std::stop_token& cancellation) {
    return connect(options, cancellation).greeting;
}

Verification WarmWorker::verify(std::span<const Claim> claims, const WorkerOptions& options,
                                const std::stop_token& cancellation, const Progress& progress) {
    if (std::ranges::none_of(claims, &Claim::canRun)) {
        Verification nothingToRun = verifyByRecordings(claims, {});
        nothingToRun.source = Evidence::Source::MeasuredNow;
        return nothingToRun;
    }
    const bool wasWarm = isWarm(options);
    Connection& connection = connect(options, cancellation);
    const CancellationScope scope(cancellation);
    bool hasReported = false;
    try {
        return verifyOnGpu(claims, connection, options.device, [&](const Verdict& verdict) {
            hasReported = true;
            if (progress) {
                progress(verdict);
            }
        });
    } catch (...) {
        // It may have died while it waited, as an ssh does when the laptop sleeps.
        const bool wasStale = wasWarm && !hasReported && !m_process->isRunning();
        m_process->giveUp();
        release();
        if (!wasStale) {
            throw;
        }
    }
    return verify(claims, options, cancellation, progress);
}

void WarmWorker::release() {
    m_connection.reset();
    m_process.reset();
}

} // namespace warplens
