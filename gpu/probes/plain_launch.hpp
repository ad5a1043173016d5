#pragma once

#include "core/cute/atoms/tensor_map.hpp"
#include "core/kernel/trace/report.hpp"
#include "gpu/protocol/job.hpp"

namespace warplens {

/// How the driver is to encode a map. A type that it lacks is replaced by the unsigned integer of the same size.
[[nodiscard]] MapEncoding encodingOf(const TensorMap& map, BufferPlace place, BufferPlace tensor);

/// Gives a launch of a job the grid, the block and the shared memory of a traced one.
void sizeLike(Launch& launch, const trace::Launch& traced);

/// A job that runs a traced launch with no logging, from the parameters and the memory that the trace started with. It
/// returns the launch's buffers, in their order.
[[nodiscard]] Job plainJobOf(const trace::Report& report);

} // namespace warplens
