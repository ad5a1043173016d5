#pragma once

#include "core/kernel/tracer/tracer.hpp"
#include "gpu/verify/claim.hpp"

namespace warplens {

/// "On a GPU each thread makes these accesses in this order, and the buffers end like this." Each launch starts from
/// the memory that the trace gave it. There is nothing to run for a kernel that would hang or fault.
[[nodiscard]] Claim traceClaim(const std::shared_ptr<const trace::Sequence>& sequence, const Tracer& tracer);

} // namespace warplens
