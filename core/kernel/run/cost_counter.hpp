#pragma once

#include "core/kernel/sim/observer.hpp"

#include <map>

namespace warplens::trace {

/// Adds up the wavefronts and the sectors of each line.
class CostCounter : public Observer {
public:
    void accessed(const ArrayAccess& access) override;

    /// By line, array and kind of access.
    [[nodiscard]] std::vector<LineCost> costs() const;

private:
    /// The last request of one instruction. The next mostly has the same shape somewhere else, and so the same cost.
    struct LastRequest {
        LineCost* sum = nullptr;
        Mask lanes = 0;
        Offset phase = 0;        ///< Where its first lane lies within a word of shared memory, or within a sector.
        LaneOffsets distances{}; ///< Of each lane from the first.
        Cost cost;
    };

    std::map<LineCost::Key, LineCost> m_costs;
    std::unordered_map<Bits, LastRequest> m_lastRequests;      ///< By a hash of the site, the array and the size.
    std::array<std::pair<Bits, LastRequest*>, 512> m_recent{}; ///< A quicker way to some of those.
};

} // namespace warplens::trace
