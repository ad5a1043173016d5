#pragma once

// The collectives that take a mask of lanes: shuffles, votes, matches, reductions and `__syncwarp`.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Records the values and the mask that the executing lanes bring to an exchange. The caller must then make their split
/// wait.
void offer(const Execution& execution, const Operation& operation);

/// Completes the exchange for all lanes whose partners have either arrived or left the kernel.
void completeExchanges(LaunchState& launch, Block& block, Warp& warp);

} // namespace warplens::trace
