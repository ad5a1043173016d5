#pragma once

// What each line of a trace costs in wavefronts or sectors, as a remark and as a picture.

#include "core/figure/model/figure.hpp"
#include "core/kernel/replay/timeline.hpp"

namespace warplens::trace {

/// What stands beside a line of the source.
struct LineRemark {
    std::int32_t line = 0;
    std::string text;   ///< "ideal", or for the line's most wasteful access a text such as "4× ideal".
    std::string detail; ///< The costs of each of the line's accesses, one a line.
    bool isWasteful = false;
};

[[nodiscard]] std::vector<LineRemark> remarksOf(const Report& report);

/// The place that shows the banks of a line, or the arrays again if `place` already shows those banks.
[[nodiscard]] TracePlace toggledBanksOf(TracePlace place, std::int32_t line);

/// The lanes of the worst request of the place's `banksLine`, on their banks or sectors. If that line has no costs, it
/// takes the most wasteful line.
[[nodiscard]] Figure costFigure(const Timeline& timeline, const TracePlace& place);

} // namespace warplens::trace
