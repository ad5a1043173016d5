#pragma once

// What the `trace` command prints.

#include "core/analysis/evidence.hpp"
#include "core/kernel/trace/report.hpp"

#include <iosfwd>

namespace warplens::trace {

/// What a GPU said, or why none did.
struct Checked {
    std::optional<Evidence> evidence;
    std::string whyNot;
};

// `docs/tracing.md` describes both.
void writeText(std::ostream& out, const Sequence& sequence, const std::optional<Checked>& checked, bool listsAccesses);
void writeJson(std::ostream& out, const Sequence& sequence, const std::optional<Checked>& checked, bool listsAccesses);

} // namespace warplens::trace
