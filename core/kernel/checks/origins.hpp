#pragma once

#include "core/kernel/checks/taint_tracker.hpp"

namespace warplens::trace {

/// Tells values that are equal for every input from those that only happen to be equal for this one.
///
/// A value's origin is the multiset of the memory cells that it was computed from, kept as the sum of their hashes.
/// Constants, parameters and indices thus have no origin, and all lanes of a butterfly reduction end with the same one.
class OriginTracker : public TaintTracker {
public:
    OriginTracker() : TaintTracker(false) {}

    /// The origin of the value that a lane stores in the current access. Call accessed() for that access first.
    [[nodiscard]] std::uint32_t originOfStore(int lane) const { return m_stored[lane]; }

    void blockStarted(const Block& block) override;
    void accessed(const ArrayAccess& access) override;

private:
    [[nodiscard]] Tag joined(Tag one, Tag other) override;
    void moveOrigins(const ArrayAccess& access, int lane);

    std::deque<ByteTaints> m_shared; ///< The origins of the values in shared memory, by Block::slot.
    std::array<std::uint32_t, warpSize> m_stored{};
    Bits m_atomics = 0;
};

} // namespace warplens::trace
