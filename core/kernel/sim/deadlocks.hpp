#pragma once

// The findings for a run in which no thread can go on. The two `report` functions end the run.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Reports that all threads of the block wait at barriers and collectives, none of which is complete.
[[noreturn]] void reportStuckBlock(LaunchState& launch, Block& block);

/// Reports that all running blocks only poll memory, and will do so for ever. `block` is the first of them.
[[noreturn]] void reportEndlessPolling(LaunchState& launch, Block& block, std::int64_t runningBlocks,
                                       std::int64_t unstartedBlocks);

/// Chooses the lanes that a finding about a whole block names. Lanes that poll or run are preferred to lanes that wait.
[[nodiscard]] Execution busiestLanesOf(LaunchState& launch, Block& block);

} // namespace warplens::trace
