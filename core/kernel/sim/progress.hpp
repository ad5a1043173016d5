#pragma once

#include "core/kernel/sim/execution.hpp"

#include <unordered_set>

namespace warplens::trace {

/// Tells a long loop from an endless one, by watching a block for two stretches of instructions. The block makes
/// progress if, in the second stretch, one of these holds:
///
/// - The two sides of some comparison only ever come closer, as a loop's counter and its bound do.
/// - It reaches a comparison, or a part of global memory, that it did not reach in the first.
class ProgressTrial {
public:
    void comparing(const Execution& execution, const DataFlow& flow, ptx::Type type);
    void accessing(std::size_t array, Offset offset);

    void startSecondStretch();
    [[nodiscard]] bool hasSeenProgress() const;

private:
    struct Distance {
        long double first = 0; ///< At the start of the stretch.
        long double last = 0;
        bool hasGrown = false;
    };

    std::unordered_map<Bits, Distance> m_distances; ///< By a hash of the comparison's site and of the thread.
    std::unordered_set<Bits> m_touched;
    bool m_hasSeenNews = false;
};

} // namespace warplens::trace
