#pragma once

#include "core/views/trace/sheets.hpp"

namespace warplens::trace {

/// `place` must lie within the timeline.
[[nodiscard]] Figure figureOf(const std::shared_ptr<const Timeline>& timeline, const TracePlace& place);

/// The cell and the thread of a finding, in a figure of its block's arrays.
[[nodiscard]] Selection selectionOf(const Figure& figure, const Finding& finding);

/// The selection of one figure of a block's arrays, in another. It stays with its element, wherever that is drawn now.
[[nodiscard]] Selection followed(const Selection& selection, const Figure& from, const Figure& to);

/// "line 12: race: …", for all launches.
[[nodiscard]] std::vector<std::string> findingLinesOf(const Sequence& sequence);

} // namespace warplens::trace
