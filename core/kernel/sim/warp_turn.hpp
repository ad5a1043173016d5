#pragma once

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Runs a warp until all its lanes wait or have left, or for some thousands of instructions. Lanes that have parted
/// run in reverse postorder until they meet again. Throws InputError for an instruction that is not supported.
void takeTurn(LaunchState& launch, Block& block, Warp& warp);

/// Runs the collectives at which a part of the warp waits for the rest, for when those will never come. True if there
/// was one.
[[nodiscard]] bool forceCollectives(LaunchState& launch, Block& block, Warp& warp);

} // namespace warplens::trace
