#pragma once

// The collectives that take a mask of lanes: shuffles, votes, matches, reductions and `__syncwarp`.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// The lanes bring their values and their mask. The caller sets their split waiting.
void offer(const Execution& execution, const Operation& operation);

/// Lets go of the lanes whose partners have all come, or have left the kernel.
void completeExchanges(LaunchState& launch, Block& block, Warp& warp);

} // namespace warplens::trace
