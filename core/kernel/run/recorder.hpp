#pragma once

#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {

/// Logs the accesses and barriers of a run in its trace.
class Recorder : public Observer {
public:
    explicit Recorder(LaunchState& launch) : m_trace(launch.trace), m_keepsWritten(!launch.isReversed) {}

    void accessed(const ArrayAccess& access) override;
    void barrierCompleted(const BarrierCompletion& completion) override;

    /// Sorts the log by block, since blocks may have taken turns. The trace must already have its findings.
    void finish();

private:
    Trace& m_trace;
    bool m_keepsWritten;
    /// For each block, the lines of the barriers that it has passed.
    std::vector<std::vector<std::int32_t>> m_barrierLines;
};

} // namespace warplens::trace
