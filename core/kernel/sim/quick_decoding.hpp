#pragma once

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// The quick form of a decoded instruction. Its kind is None if it has none.
[[nodiscard]] QuickStep quickStepOf(const LaunchState& launch, ProgramCounter counter, const Operation& operation);

} // namespace warplens::trace
