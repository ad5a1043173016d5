#pragma once

#include "core/kernel/trace/trace.hpp"
#include "core/kernel/trace/trace_plan.hpp"

namespace warplens::trace {

/// One pass of a block's warps over one line that touches memory.
struct TraceStep {
    std::int32_t line = 0;
    std::uint32_t barriers = 0;          ///< How many barriers the block had passed before this step.
    std::uint32_t pass = 0;              ///< Which pass over this line it is, counted from 0.
    std::vector<std::uint32_t> accesses; ///< Its accesses, as ascending indices into Trace::accesses.
};

/// Groups the accesses from `first` to `end`, which must be of one block, into steps. The simulator runs one warp at a
/// time from barrier to barrier. This lines the warps up again, as if they ran in lockstep, and keeps the order within
/// each.
[[nodiscard]] std::vector<TraceStep> stepsOf(const Trace& trace, std::size_t first, std::size_t end);

/// The indices of the steps that are drawn together at `place`. Its step must be one of `steps`, unless there are none.
[[nodiscard]] std::vector<std::size_t> stepsAround(std::span<const TraceStep> steps, const TracePlace& place);

/// Moves `place` forwards or backwards by `reach`, which is Line or Barrier. Returns nothing if it is already at that
/// end.
[[nodiscard]] std::optional<TracePlace> stepped(std::span<const TraceStep> steps, TracePlace place,
                                                TracePlace::Reach reach, bool isForward);

/// The place that shows every pass over a line of the source, or nothing if that line touches no memory in this block.
[[nodiscard]] std::optional<TracePlace> placeOfLine(std::span<const TraceStep> steps, TracePlace place,
                                                    std::int32_t line);

} // namespace warplens::trace
