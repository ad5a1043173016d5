#pragma once

#include "core/figure/model/figure.hpp"
#include "gpu/verify/verification.hpp"

namespace warplens {

/// Gives "match", "mismatch" or "unsupported".
[[nodiscard]] std::string_view statusOf(const Verdict& verdict);
[[nodiscard]] std::int64_t countOf(std::span<const Verdict> verdicts, std::string_view status);

/// Counts the verdicts of each kind, as in "89 match, 0 differ, 3 not measured".
[[nodiscard]] std::string verdictCounts(std::span<const Verdict> verdicts);

/// Says how long each step on the GPU's host took. It is empty if the worker did not time them.
[[nodiscard]] std::string timesLine(const Verification& verification);

// In the next two functions, `figure` is what a single verdict is about. If it is null, the verdicts are the
// catalogue's.

/// Writes the verdicts as text. For a single verdict it lists at most `maxDifferences` cells.
[[nodiscard]] std::string textReport(const Verification& verification, const Figure* figure,
                                     std::size_t maxDifferences);
/// Writes the verdicts as the JSON that `docs/command-line.md` describes.
[[nodiscard]] std::string jsonReport(const Verification& verification, const Figure* figure);

} // namespace warplens
