#pragma once

#include "core/kernel/sim/state.hpp"

namespace warplens::trace {

/// The part of a launch that is to run.
struct Portion {
    NumberSet clusters;
    std::optional<std::int64_t> onlyBlock; ///< If this is set, only this block of the one cluster runs.
    /// If this is set, it is asked between clusters, while no block is waiting. Once it is true, no more are started.
    std::function<bool(const Trace& soFar)> isEnough;
};

/// Runs some clusters of a launch in order, until every thread has left or a finding ends the run.
///
/// A block runs until it has finished, with its warps taking turns. A block that only polls memory is set aside, and
/// the next cluster starts. It continues when a byte that it polls has changed. If no block can go on, that is a
/// deadlock.
///
/// Throws InputError for an instruction that is not supported and for a run past the limits. It can also throw
/// Cancelled.
void simulate(LaunchState& launch, const Portion& portion);

} // namespace warplens::trace
