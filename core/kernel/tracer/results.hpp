#pragma once

#include "core/kernel/trace/report.hpp"

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

/// Compares a launch's buffers with what was expected of them. The first wrong element of each becomes a finding, on
/// the thread and the line that wrote it. A buffer that is right gets a note.
void checkResults(Report& report, const Catalogue& catalogue);

/// Adds a note for each buffer that the launches only write, and not in full.
void noteUnwrittenOutputs(Sequence& sequence);

} // namespace warplens::trace
