#pragma once

#include "core/views/banks/memory_report.hpp"
#include "gpu/verify/claim.hpp"

namespace warplens {

/// The claim that these instructions take as many wavefronts as the bank model says. Only instructions without inactive
/// lanes can be timed. In each resulting Timing, `instruction` is an index into `accesses`.
[[nodiscard]] Claim timingClaim(std::span<const WarpAccess> accesses);

/// The claim that every instruction of every copy takes the predicted wavefronts, on the given layout and on each fix.
/// If there are too many, it takes the worst instruction of each copy and then the earliest others.
[[nodiscard]] Claim timingClaim(const MemoryReport& report);

} // namespace warplens
