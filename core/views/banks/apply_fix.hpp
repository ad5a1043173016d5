#pragma once

#include "core/views/banks/memory_report.hpp"
#include "core/views/common/view_type.hpp"

namespace warplens {

/// A source whose tile has the layout of a fix.
struct AppliedFix {
    std::string source;
    int line = 0; ///< Where the edit begins, counted from 1.
    /// The other layouts and tensors that the edit changes. Their copies were not counted.
    std::vector<std::string> alsoChanged;
};

/// Edits the recipe's source so that its tile has the layout with that number in `report`, which must be a fix. The
/// edited source is evaluated to check that every element has the fix's offset, and that no name loses its value.
/// Throws InputError if no such edit is found.
[[nodiscard]] AppliedFix applyFix(const Recipe& recipe, const MemoryReport& report, std::size_t layout,
                                  const Tools& tools);

/// Tells the user where the edit is, and what else it changes.
[[nodiscard]] std::string toString(const AppliedFix& applied);

} // namespace warplens
