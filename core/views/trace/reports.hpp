#pragma once

// What the `trace` command prints.

#include "core/figure/model/evidence.hpp"
#include "core/kernel/trace/report.hpp"

#include <iosfwd>

namespace warplens::trace {

/// What a GPU said, or why none did.
struct Checked {
    std::optional<Evidence> evidence;
    std::string whyNot;
};

struct ReportOptions {
    std::string file; ///< That the lines are of, as the user named it.
    bool listsAccesses = false;
    std::size_t findingsWritten = 0; ///< How many findings of the only launch writeFindings() has written already.
};

/// Writes the start of a launch's text, up to its last finding so far.
void writeFindings(std::ostream& out, const Report& report, std::size_t first = 0);

// `docs/tracing.md` describes both.
void writeText(std::ostream& out, const Sequence& sequence, const std::optional<Checked>& checked,
               const ReportOptions& options);
void writeJson(std::ostream& out, const Sequence& sequence, const std::optional<Checked>& checked,
               const ReportOptions& options);

} // namespace warplens::trace
