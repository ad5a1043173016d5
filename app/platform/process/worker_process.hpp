#pragma once

#include "app/platform/process/janitor.hpp"
#include "app/platform/process/process_tree.hpp"
#include "gpu/protocol/wire.hpp"

#include <QDeadlineTimer>
#include <QProcess>

#include <stop_token>
#include <string>
#include <vector>

namespace warplens {

struct WorkerOptions {
    std::string command;         ///< Empty for the warplens-probe beside this program, or else on PATH.
    double timeoutSeconds = 120; ///< The longest wait for each of its answers.
    int device = 0;

    bool operator==(const WorkerOptions&) const = default;
};

/// Splits at spaces, honouring quotes and backslashes as a shell would. Nothing is expanded.
[[nodiscard]] std::vector<std::string> splitWords(std::string_view command);

/// A running worker, used from the thread that started it. Throws GpuError if it cannot be started, fails, outlasts
/// its time or is cancelled. The process, and all that it started, ends with this object.
class WorkerProcess final : public Channel {
public:
    explicit WorkerProcess(const WorkerOptions& options, std::stop_token cancellation = {});
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;
    ~WorkerProcess() override;

    void write(std::span<const char> bytes) override;
    std::size_t read(std::span<char> into) override;
    void expectAnswer() override;

    void startRun(double timeoutSeconds, std::stop_token cancellation);
    [[nodiscard]] bool isRunning();
    /// Marks the worker to be ended without waiting for its work.
    void giveUp() { m_hasFailed = true; }

private:
    [[noreturn]] void fail(const std::string& what);
    void collectErrorOutput();

    Janitor m_janitor;
    QProcess m_process;
    qint64 m_processId = 0;
    std::vector<Descendant> m_descendants; ///< Noted at its first answer, since they cannot be found once it dies.
    QDeadlineTimer m_deadline;
    double m_timeoutSeconds;
    std::stop_token m_cancellation;
    QByteArray m_errorOutput;
    bool m_hasFailed = false;
};

} // namespace warplens
