#pragma once

#include "core/kernel/checks/happens_before.hpp"

namespace warplens::trace {

/// The `fence.proxy.async` of one cluster (PTX ISA, "Proxies"). TMA and wgmma see a thread's write to shared memory
/// only if such a fence happens after the write and before their issue. It may be in any thread.
class ProxyFences {
public:
    /// `past` is what happens before the fence.
    void add(const Epoch& fence, VectorClock past);
    [[nodiscard]] bool lieBetween(const Epoch& write, const HappensBefore::WarpOrder& issuer, int lane) const;

private:
    struct Fence {
        Epoch epoch;
        VectorClock past;
    };

    std::deque<Fence> m_fences; ///< The latest comes first.
    Time m_forgotten = 0;       ///< The time of the latest fence that is no longer kept.
};

} // namespace warplens::trace
