#pragma once

#include "core/views/trace/sheets.hpp"

namespace warplens::trace {

/// `place` must lie within the timeline.
[[nodiscard]] Figure figureOf(const std::shared_ptr<const Timeline>& timeline, const TracePlace& place);

/// The cell and the thread of a finding, in a figure of its block's arrays.
[[nodiscard]] Selection selectionOf(const Figure& figure, const Finding& finding);

/// What stands beside a line of the source.
struct LineRemark {
    std::int32_t line = 0;
    std::string text;
    bool isWasteful = false;
};

/// The wavefronts and sectors of each line.
[[nodiscard]] std::vector<LineRemark> remarksOf(const Report& report);

/// "line 12: race: …", for all launches.
[[nodiscard]] std::vector<std::string> findingLinesOf(const Sequence& sequence);

} // namespace warplens::trace
