#pragma once

#include "core/kernel/trace/launch.hpp"

namespace warplens::trace {

/// Marks the bytes of a trace's arrays whose values are unknown, because blocks were skipped in this launch or in one
/// whose results it has read.
void markUnknownValues(Trace& trace, const ptx::Module& module, const Setup& setup);

/// For each of the setup's arrays, whether any thread of the kernel could write it, on any input.
[[nodiscard]] std::vector<bool> arraysThatMayBeWritten(const ptx::Module& module, const Setup& setup);

} // namespace warplens::trace
