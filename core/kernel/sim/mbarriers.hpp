#pragma once

// Barriers in shared memory (PTX ISA, "mbarrier"). A phase is complete when no arrival and no byte is outstanding.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// The mbarrier at a generic address. If there is none, it reports that and ends the run.
[[nodiscard]] SyncPoint mbarrierAt(const Execution& execution, Bits address);

/// Credits an mbarrier with the bytes of a copy. The simulator does so when the copy is issued.
void completeBytes(const Execution& execution, const SyncPoint& barrier, std::int64_t bytes);

/// Names the mbarrier at an offset of shared memory, as in "full[1]".
[[nodiscard]] std::string mbarrierName(std::span<const Array> arrays, std::uint32_t offset);

/// What the present phase of an mbarrier still needs.
struct Shortfall {
    std::string text;       ///< Such as "phase 2 of full[1], which lacks 16 of the 4112 bytes that it expects".
    bool isOfBytes = false; ///< True if all have arrived, so that the bytes alone are wrong.
};

[[nodiscard]] Shortfall shortfallOf(const Execution& waiting, const SyncPoint& barrier);

} // namespace warplens::trace
