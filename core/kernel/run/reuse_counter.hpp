#pragma once

#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {

/// Fills the Reuse of each of a trace's arrays.
class ReuseCounter : public Observer {
public:
    /// Without `countsShared`, it leaves out shared memory.
    ReuseCounter(Trace& trace, bool countsShared);

    void blockStarted(const Block& block) override;
    void blockFinished(const Block& block) override;
    void accessed(const ArrayAccess& access) override;

    void finish();

private:
    /// What one block has read of its shared memory.
    struct SharedReads {
        std::vector<std::uint8_t> isRead;   ///< For each byte, 1 or 0.
        std::vector<std::int64_t> accesses; ///< By array. It is -1 once all the array's bytes are known to be read.
    };

    void markShared(const ArrayAccess& access, const Array& array);
    void countShared(std::vector<std::uint8_t>& isRead);

    Trace& m_trace;
    bool m_countsShared;
    std::vector<SharedReads> m_sharedReads; ///< By Block::slot.
    std::array<Bits, 256> m_notedLines{};   ///< Hashes of some of what Reuse::lines already holds, to save looking.
};

} // namespace warplens::trace
