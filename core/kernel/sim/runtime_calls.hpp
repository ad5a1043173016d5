#pragma once

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// Does what a function without a body would: `assert` or `printf`. Throws InputError for any other.
void callRuntime(const Execution& execution, const std::string& name, std::span<const ptx::Term> arguments);

} // namespace warplens::trace
