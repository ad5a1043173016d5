#pragma once

// Entering and leaving functions. Arguments and results are passed in the frames, as PTX's `.param` variables.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Gives a warp that starts its first frame, with the kernel's parameters. Throws InputError if that is too large.
void enterKernel(LaunchState& launch, Block& block, Warp& warp);

/// The splits that go on from a call: in each function that is called, or behind the call for one of the runtime's.
[[nodiscard]] std::vector<WarpSplit> call(const Execution& execution);

/// The split that goes on behind the call.
[[nodiscard]] WarpSplit returnFrom(const Execution& execution);

/// The place among a call's arguments of the function's address.
[[nodiscard]] std::size_t calleeArgumentOf(const Execution& execution);

} // namespace warplens::trace
