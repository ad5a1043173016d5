#pragma once

#include "core/kernel/sim/state.hpp"

namespace warplens::trace {

/// Runs a split's instructions for as long as they have a quick form that applies, up to about `maxSteps` of them. It
/// stops before the first whose rank is `endRank` or more, where other lanes may wait. Returns how many it has run.
[[nodiscard]] std::int64_t runQuickly(const LaunchState& launch, const Block& block, Warp& warp, WarpSplit& split,
                                      std::uint32_t endRank, std::int64_t maxSteps);

} // namespace warplens::trace
