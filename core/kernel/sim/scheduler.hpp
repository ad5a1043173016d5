#pragma once

#include "core/kernel/sim/state.hpp"

namespace warplens::trace {

/// Runs a launch, or only one block of it, until every thread has left or a finding ends it.
///
/// A block runs until it has finished, with its warps taking turns. A block that only polls memory is set aside, and
/// the next cluster starts. It continues when a byte that it polls has changed. If no block can go on, that is a
/// deadlock.
///
/// Throws InputError for an instruction that is not supported and for a run past the limits. It can also throw
/// Cancelled.
void simulate(LaunchState& launch, std::optional<std::int64_t> onlyBlock = {});

} // namespace warplens::trace
