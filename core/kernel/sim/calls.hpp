#pragma once

// Entering and leaving functions. Arguments and results are passed in the frames, as PTX's `.param` variables.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Gives a starting warp its first frame, which holds the kernel's parameters. Throws InputError if the frame is too
/// large.
void enterKernel(LaunchState& launch, Block& block, Warp& warp);

/// Executes a call, and returns the split that continues at the start of the function. If lanes call different
/// functions, `others` gets their splits. A function of the runtime runs at once, and its split continues after the
/// call.
[[nodiscard]] WarpSplit call(const Execution& execution, std::vector<WarpSplit>& others);

/// Executes a return, and gives the split that continues after the call.
[[nodiscard]] WarpSplit returnFrom(const Execution& execution);

/// The index of that argument of a call instruction which holds the function's address.
[[nodiscard]] std::size_t calleeArgumentOf(const Execution& execution);

} // namespace warplens::trace
