#pragma once

#include "core/kernel/tracer/tracer.hpp"
#include "gpu/verify/claim.hpp"

namespace warplens {

/// The claim that on a GPU each thread makes the traced accesses in the traced order, and that the buffers end with the
/// traced values. Each launch starts from the memory that the trace gave it. A kernel that could hang or fault is not
/// run.
[[nodiscard]] Claim traceClaim(const std::shared_ptr<const trace::Sequence>& sequence, const Tracer& tracer);

} // namespace warplens
