#pragma once

#include "core/figure/model/figure.hpp"
#include "core/views/banks/memory_report.hpp"

namespace warplens {

/// Every place that an element passes between one writer of shared memory and one reader. One of them is `copy`, and
/// the other the first of the report. It shows as much of the first stage as it takes for both to repeat.
[[nodiscard]] Figure wayFigure(const MemoryReport& report, std::size_t layout, std::size_t copy,
                               const Catalogue& catalogue);

} // namespace warplens
