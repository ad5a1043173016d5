#pragma once

// What a debugger shows of one thread at one step.

#include "core/kernel/replay/timeline.hpp"

namespace warplens::trace {

struct WatchedVariable {
    std::string name;
    std::string value;       ///< A number, or for a pointer the element that it points at, as in "&left[4][0]".
    bool isInIndex = false;  ///< True if one of the step's indices uses it.
    bool hasChanged = false; ///< True if it had another value at the thread's step before.
};

/// The thread's access to some consecutive elements.
struct WatchedAccess {
    Op op = Op::Read;
    Element first;
    std::int64_t count = 1;
    /// The expression that made it, with the thread's numbers, such as "right[(4 + 1) * 8 + 2]". It is empty unless it
    /// works out to the element that the trace recorded.
    std::string filled;
    std::string element; ///< Such as "right[5][2]".
    std::string value;   ///< What was read or written, if that is known.
    /// The largest factor in a flat index that could be the length of the array's rows, or 0 if it has none.
    std::int64_t rowLength = 0;
};

struct Watch {
    std::int32_t thread = 0;
    bool takesPart = false; ///< False if the thread makes no access in this step, and so has nothing to show.
    std::vector<WatchedAccess> accesses;
    /// Those whose values are certain, as they are at the thread's first access in the step.
    std::vector<WatchedVariable> variables;
};

/// Without a thread, it watches the first one that takes part in the step.
[[nodiscard]] Watch watchOf(const Timeline& timeline, std::size_t step, std::optional<std::int32_t> thread = {});

} // namespace warplens::trace
