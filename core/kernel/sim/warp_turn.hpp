#pragma once

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Runs a warp until all its lanes wait or have left, but for no more than some thousands of instructions. Lanes that
/// have diverged run in reverse postorder until they reconverge. Throws InputError for an instruction that is not
/// supported.
void takeTurn(LaunchState& launch, Block& block, Warp& warp);

/// Runs the collectives at which a part of the warp is waiting for lanes that will never come. Returns true if there
/// was such a collective.
[[nodiscard]] bool forceCollectives(LaunchState& launch, Block& block, Warp& warp);

} // namespace warplens::trace
