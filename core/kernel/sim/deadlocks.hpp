#pragma once

// The findings for a run in which no thread can go on. Each ends the run.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Reports that all threads of the block wait at barriers and collectives, none of which is complete.
[[noreturn]] void reportStuckBlock(LaunchState& launch, Block& block);

/// If threads of the block's cluster wait for an mbarrier or the like, reports what each lacks, and ends the run.
void reportWaitsForPhases(LaunchState& launch, const Block& block);

/// Reports that all running blocks only poll memory, and will do so for ever. `block` is the first of them.
[[noreturn]] void reportEndlessPolling(LaunchState& launch, Block& block, std::int64_t runningBlocks,
                                       std::int64_t unstartedBlocks);

/// Chooses the lanes that a finding about a whole block names. Lanes that poll or run are preferred to lanes that wait.
[[nodiscard]] Execution busiestLanesOf(LaunchState& launch, Block& block);

} // namespace warplens::trace
