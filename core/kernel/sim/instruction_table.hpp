#pragma once

#include "core/kernel/sim/operation.hpp"

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

/// Decodes an instruction. Throws ptx::Unsupported, with the name of the opcode or the modifier, if the table lacks it.
[[nodiscard]] Operation decode(const ptx::Instruction& instruction, const Catalogue& catalogue);

} // namespace warplens::trace
