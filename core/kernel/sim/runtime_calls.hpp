#pragma once

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Executes a function of the CUDA runtime, which has no body in the PTX: `assert` or `printf`. Throws InputError for
/// any other.
void callRuntime(const Execution& execution, const std::string& name, std::span<const ptx::Term> arguments);

} // namespace warplens::trace
