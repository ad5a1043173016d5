#pragma once

// What is said when nobody can go on. Both functions end the run.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// All threads of the block wait at barriers and collectives, none of which is complete.
[[noreturn]] void reportStuckBlock(LaunchState& launch, Block& block);

/// All running blocks only poll memory, and will do so for ever. `block` is the first of them.
[[noreturn]] void reportEndlessPolling(LaunchState& launch, Block& block, std::int64_t runningBlocks,
                                       std::int64_t unstartedBlocks);

/// The lanes that a finding about a whole block is pinned on: those that poll or run, before any that wait.
[[nodiscard]] Execution busiestLanesOf(LaunchState& launch, Block& block);

} // namespace warplens::trace
