#pragma once

#include "core/views/trace/sheets.hpp"

namespace warplens::trace {

/// The part of the block's pipeline that is around the place's step. `tiles` is the figure of the shared arrays that
/// the step touches, which go below it.
[[nodiscard]] Figure pipelineFigure(const std::shared_ptr<const Timeline>& timeline, const TracePlace& place,
                                    Figure tiles);

/// If the selection is on a span of a pipeline's figure, the step that shows its tile.
[[nodiscard]] std::optional<std::size_t> stepOfSpan(const Figure& figure, const Selection& selection);

} // namespace warplens::trace
