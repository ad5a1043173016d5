#pragma once

#include "core/views/banks/memory_report.hpp"
#include "gpu/verify/claim.hpp"

namespace warplens {

/// "These instructions take the wavefronts that the bank model says." Only those of full warps can be timed.
/// Their Timing's `instruction` is their place in the list.
[[nodiscard]] Claim timingClaim(std::span<const WarpAccess> accesses);

/// The same for every instruction of every copy, on the given layout and on each fix. Of a great many it takes the
/// worst of each copy, and then the first.
[[nodiscard]] Claim timingClaim(const MemoryReport& report);

} // namespace warplens
