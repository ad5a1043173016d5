#pragma once

// The 16 barriers of a block (PTX ISA, "bar, barrier").

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Registers the executing lanes at their barrier. The caller must then make their split wait, unless the instruction
/// is `bar.arrive`.
void arriveAtBarrier(const Execution& execution, const BarrierModifiers& form);

/// Releases the threads that wait at any barrier which is now complete.
void openBarriers(LaunchState& launch, Block& block);

} // namespace warplens::trace
