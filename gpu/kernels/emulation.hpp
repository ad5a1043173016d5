#pragma once

#include <string>
#include <string_view>

namespace warplens {

/// Says what ptxas builds an `mma.sync` from on an architecture that lacks it, as in "two 8-bit MMAs". The result is
/// empty if the hardware has the instruction. The answers come from the SASS of CUDA 13.0's ptxas.
[[nodiscard]] std::string_view emulationOf(std::string_view mnemonic, int sm);

} // namespace warplens
