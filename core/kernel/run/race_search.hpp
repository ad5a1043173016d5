#pragma once

#include "core/kernel/sim/scheduler.hpp"

namespace warplens::trace {

/// Simulates the launch with the race check beside its other observers, and adds the races to its trace.
///
/// One run is enough for most launches. Two cases need a further run, which records nothing:
///
/// - If threads wrote equal values to one cell, the origins of values are followed, which is slow. The same run
///   keeps every atomic of a cell that is accessed in several scopes.
/// - If only the order in which threads came to an atomic kept two accesses apart, they run in reverse. That tells the
///   block with the last ticket from the block with the last index.
///
/// `writtenArrays` is as in RaceChecker::Options. Throws UnexpectedWrite if it lacks an array.
void simulateAndFindRaces(LaunchState& launch, const Portion& portion, const std::set<std::size_t>& writtenArrays);

} // namespace warplens::trace
