#pragma once

#include "core/memory/banks.hpp"
#include "core/trace/trace.hpp"

#include <iosfwd>

namespace warplens::trace {

/// What one line's accesses of one kind to one array cost: wavefronts in shared memory, sectors in global memory.
struct LineCost {
    std::int32_t line = 0;
    std::string array;
    Space space = Space::Global;
    Op op = Op::Read;
    std::int64_t requests = 0; ///< Instructions of whole warps.
    Cost cost;
};

/// By line. Leaves out what has no model: atomics in shared memory, constant memory and `wmma`.
[[nodiscard]] std::vector<LineCost> costsOf(const Trace& trace);

/// In elements.
struct Reuse {
    std::int64_t reads = 0;
    std::int64_t writes = 0;       ///< Atomics too.
    std::int64_t elementsRead = 0; ///< Different ones. Each block has its own shared memory.
};

/// For each array.
[[nodiscard]] std::vector<Reuse> reuseOf(const Trace& trace);

struct Report {
    std::string kernel;
    Trace trace;
    std::vector<LineCost> costs; ///< From the optimized code.
};

/// Takes the costs from a run of the optimized code, and its misaligned vectors, which the other has in pieces.
void addOptimized(Report& report, const Trace& optimized);

// `docs/tracing.md` describes both.
void writeText(std::ostream& out, const Report& report, bool listsAccesses);
void writeJson(std::ostream& out, const Report& report, bool listsAccesses);

[[nodiscard]] inline std::string_view spaceName(Space space) {
    return std::array{"generic", "global", "constant", "shared", "local", "parameter"}[static_cast<std::size_t>(space)];
}

/// The shortest text that gives the number again.
[[nodiscard]] std::string numberText(const Array& array, std::size_t number);

/// The first and the last element that a lane touches.
[[nodiscard]] inline std::pair<std::int64_t, std::int64_t> elementsAt(const Array& array, const Access& access,
                                                                      std::int64_t offset) {
    return {offset / array.type.elementBytes, (offset + access.bytes - 1) / array.type.elementBytes};
}

} // namespace warplens::trace
