#pragma once

// The figures of a trace that do not depend on the step.

#include "core/views/trace/sheets.hpp"

namespace warplens::trace {

/// The launch's blocks, one block's warps and threads, and the memory that each thread can reach.
[[nodiscard]] Figure launchFigure(const std::shared_ptr<const Timeline>& timeline);

/// The order among the launches, and what each declared and did to each buffer.
[[nodiscard]] Figure graphFigure(const Sequence& sequence);

} // namespace warplens::trace
