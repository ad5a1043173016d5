#pragma once

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// What the block with `rank` has at the place of a generic address in shared memory. If the cluster has no such block,
/// it reports that and ends the run.
[[nodiscard]] Bits addressInBlock(const Execution& execution, Bits address, Bits rank);

/// How many threads of the cluster have neither arrived at its barrier nor left the kernel.
[[nodiscard]] int absentFromBarrier(const Cluster& cluster);

} // namespace warplens::trace
