#pragma once

#include "gpu/verify/code.hpp"

namespace warplens {

/// NVRTC, and the toolkit's ptxas and nvdisasm.
[[nodiscard]] CodeTools installedCodeTools();

} // namespace warplens
