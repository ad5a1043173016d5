#pragma once

#include "core/views/banks/banks_options.hpp"
#include "core/views/banks/memory_report.hpp"
#include "core/views/common/view_type.hpp"

namespace warplens {

struct MemoryAnalysis : Analysis {
    MemoryReport report;
};

/// Draws one warp's instruction on shared memory: its lanes, their elements and their banks.
extern const ViewType banksView;

/// Counts what the copies of the job's BanksOptions cost, unless the earlier analysis is of the same values.
void analyseMemory(ViewJob& job);

/// Null unless the result's analysis is a MemoryAnalysis.
[[nodiscard]] const MemoryReport* memoryReportOf(const Result& result);

/// The chosen copy, or else the one that loses most. That goes by the given layout, so a fix is shown where it helps.
[[nodiscard]] std::size_t copyToDraw(const MemoryReport& report, const BanksOptions& options);

/// Cuts the job's choice of a fix and a copy down to what its report has, and returns its options.
/// Throws as requireWholeVectors().
[[nodiscard]] BanksOptions chooseLayoutAndCopy(ViewJob& job);

/// Throws InputError, with the best fix if there is one, if the layout that is drawn tears a copy's vectors.
void requireWholeVectors(const MemoryReport& report, std::size_t preview);

} // namespace warplens
