#pragma once

#include "core/figure/model/figure.hpp"
#include "gpu/verify/verification.hpp"

namespace warplens {

/// "match", "mismatch" or "unsupported".
[[nodiscard]] std::string_view statusOf(const Verdict& verdict);
[[nodiscard]] std::int64_t countOf(std::span<const Verdict> verdicts, std::string_view status);

/// "89 match, 0 differ, 3 not measured".
[[nodiscard]] std::string verdictCounts(std::span<const Verdict> verdicts);

/// The host's steps as the worker timed them. Empty if it did not.
[[nodiscard]] std::string timesLine(const Verification& verification);

// `figure` is the one that a single verdict is about. Without it, the verdicts are those of the catalogue.

/// Of a single verdict it lists at most `maxDifferences` cells.
[[nodiscard]] std::string textReport(const Verification& verification, const Figure* figure,
                                     std::size_t maxDifferences);
/// As `docs/command-line.md` describes it.
[[nodiscard]] std::string jsonReport(const Verification& verification, const Figure* figure);

} // namespace warplens
