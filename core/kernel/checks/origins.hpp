#pragma once

#include "core/kernel/checks/taint_tracker.hpp"

namespace warplens::trace {

/// Tells equal values that must be equal from those that only happen to be, with these inputs.
///
/// A value's origin is the multiset of the memory cells that it was computed from, kept as the sum of their hashes. So
/// constants, parameters and indices have none, and all lanes of a butterfly reduction end with the same.
class OriginTracker : public TaintTracker {
public:
    OriginTracker() : TaintTracker(false) {}

    /// Of what a lane is storing in the access at hand. The tracker must be told of the access first.
    [[nodiscard]] std::uint32_t originOfStore(int lane) const { return m_stored[lane]; }

    void blockStarted(const Block& block) override;
    void accessed(const ArrayAccess& access) override;

private:
    [[nodiscard]] Tag joined(Tag one, Tag other) override;
    void moveOrigins(const ArrayAccess& access, int lane);

    std::deque<ByteTaints> m_shared; ///< By slot.
    std::array<std::uint32_t, warpSize> m_stored{};
    Bits m_atomics = 0;
};

} // namespace warplens::trace
