#pragma once

#include "app/platform/process/worker_process.hpp"
#include "gpu/verify/verification.hpp"

#include <memory>

namespace warplens {

/// A worker that stays from one run to the next, with its driver started and its probes compiled. After a failure, a
/// cancellation or a change of command, the next run gets a new one. Use it from one thread.
class WarmWorker {
public:
    // These throw GpuError, and InputError for a malformed command.
    [[nodiscard]] Greeting greeting(const WorkerOptions& options, const std::stop_token& cancellation = {});
    [[nodiscard]] Verification verify(std::span<const Claim> claims, const WorkerOptions& options,
                                      const std::stop_token& cancellation = {}, const Progress& progress = {});

    void release();

private:
    [[nodiscard]] bool isWarm(const WorkerOptions& options);
    [[nodiscard]] Connection& connect(const WorkerOptions& options, const std::stop_token& cancellation);

    std::string m_command;
    std::unique_ptr<WorkerProcess> m_process;
    std::unique_ptr<Connection> m_connection;
};

} // namespace warplens
