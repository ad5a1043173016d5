#pragma once

#include "core/kernel/sim/observer.hpp"

#include <map>

namespace warplens::trace {

/// Logs the accesses and barriers of a run in its trace. If they are too many, it keeps none. With `onlyBlock` it logs
/// that block alone, and keeps what there is room for.
class Recorder : public Observer {
public:
    Recorder(LaunchState& launch, std::optional<std::int64_t> onlyBlock)
        : m_trace(launch.trace), m_onlyBlock(onlyBlock), m_keepsWritten(!launch.isReversed) {}

    void accessed(const ArrayAccess& access) override;
    void barrierCompleted(const BarrierCompletion& completion) override;

    /// Sorts the log by block, since blocks may have taken turns.
    void finish();

private:
    [[nodiscard]] bool logs(const Block& block) const {
        return !m_isFull && m_onlyBlock.value_or(block.number) == block.number;
    }

    Trace& m_trace;
    std::optional<std::int64_t> m_onlyBlock;
    bool m_keepsWritten;
    bool m_isFull = false;
    /// For each block, the lines of the barriers that it has passed.
    std::map<std::uint32_t, std::vector<std::int32_t>> m_barrierLines;
};

} // namespace warplens::trace
