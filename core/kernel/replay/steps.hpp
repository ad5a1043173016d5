#pragma once

#include "core/kernel/trace/trace.hpp"
#include "core/kernel/trace/trace_plan.hpp"

namespace warplens::trace {

/// One pass of a block's warps over one line that touches memory.
struct TraceStep {
    std::int32_t line = 0;
    std::uint32_t barriers = 0;          ///< That the block has passed.
    std::uint32_t pass = 0;              ///< Over this line, from 0.
    std::vector<std::uint32_t> accesses; ///< Places in the trace, ascending.
};

/// The interpreter runs a warp at a time from barrier to barrier. This lines the warps up again, as if they ran in
/// step, and keeps the order within each. The accesses from `first` to `end` are of one block.
[[nodiscard]] std::vector<TraceStep> stepsOf(const Trace& trace, std::size_t first, std::size_t end);

/// The steps that are drawn together. The place's step must be one of them, unless there are none.
[[nodiscard]] std::vector<std::size_t> stepsAround(std::span<const TraceStep> steps, const TracePlace& place);

/// The next or the previous place by `reach`, which is Line or Barrier. Nothing at either end.
[[nodiscard]] std::optional<TracePlace> stepped(std::span<const TraceStep> steps, TracePlace place,
                                                TracePlace::Reach reach, bool isForward);

/// Every pass over that line of the source. Nothing if it touches no memory in this block.
[[nodiscard]] std::optional<TracePlace> placeOfLine(std::span<const TraceStep> steps, TracePlace place,
                                                    std::int32_t line);

} // namespace warplens::trace
