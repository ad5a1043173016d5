#pragma once

// What the `capture` command prints. `docs/capturing.md` describes it.

#include "core/kernel/capture/capture.hpp"
#include "core/views/trace/reports.hpp"
#include "core/views/trace/trace_view.hpp"

namespace warplens::trace {

/// The recipe that shows a launch that was kept.
[[nodiscard]] Recipe recipeOf(const TracedLaunch& launch);

/// One line on a launch, as in "gemm: 4 blocks of 160 threads, 1 finding".
[[nodiscard]] std::string summaryOf(const TracedLaunch& launch);
/// One sentence on how the program ended.
[[nodiscard]] std::string endingOf(const Capture& capture);

/// `checked` has what a GPU said of each launch that was verified, by the launch's index.
void writeText(std::ostream& out, const Capture& capture, const std::map<std::size_t, Checked>& checked);
/// `file` is the program's first file, as the user named it.
void writeJson(std::ostream& out, const Capture& capture, const std::map<std::size_t, Checked>& checked,
               const std::string& file);

} // namespace warplens::trace
