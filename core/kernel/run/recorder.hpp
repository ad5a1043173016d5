#pragma once

#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {

/// Logs the accesses and barriers of a run in its trace.
class Recorder : public Observer {
public:
    explicit Recorder(LaunchState& launch) : m_trace(launch.trace), m_keepsWritten(!launch.isReversed) {}

    void accessed(const ArrayAccess& access) override;
    void barrierCompleted(const BarrierCompletion& completion) override;

    /// Puts the log in the order of the blocks, which may have taken turns. The trace must have its findings.
    void finish();

private:
    Trace& m_trace;
    bool m_keepsWritten;
    std::vector<std::vector<std::int32_t>> m_barrierLines; ///< By block.
};

} // namespace warplens::trace
