#pragma once

#include "core/figure/model/figure.hpp"
#include "core/views/banks/memory_report.hpp"

namespace warplens {

/// One warp's instruction: its lanes by phase, their elements in the tile, and their words in the banks.
/// With a `phase`, the lanes of the others are dimmed. Throws InputError if the layout tears the instruction's vectors.
[[nodiscard]] Figure banksFigure(const MemoryReport& report, InstructionRef which, std::optional<std::size_t> phase);

} // namespace warplens
