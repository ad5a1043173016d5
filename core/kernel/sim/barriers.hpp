#pragma once

// The 16 barriers of a block (PTX ISA, "bar, barrier").

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// The caller sets the split waiting, unless the instruction is `bar.arrive`.
void arriveAtBarrier(const Execution& execution, const BarrierModifiers& form);

/// Lets the threads go on from every barrier that is complete.
void openBarriers(LaunchState& launch, Block& block);

} // namespace warplens::trace
