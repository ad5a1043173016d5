#pragma once

#include "core/figure/model/figure.hpp"
#include "core/views/banks/memory_report.hpp"

namespace warplens {

/// Draws one warp's instruction: its lanes by phase, their elements in the tile, and their words in the banks. If a
/// `phase` is given, the lanes of the other phases are dimmed. The copy must fit the layout.
[[nodiscard]] Figure banksFigure(const MemoryReport& report, InstructionRef which, std::optional<std::size_t> phase);

} // namespace warplens
