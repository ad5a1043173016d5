#pragma once

#include "core/kernel/sim/operation.hpp"

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

/// Throws ptx::Unsupported for an opcode that is not in the table, and names a modifier that is not understood.
[[nodiscard]] Operation decode(const ptx::Instruction& instruction, const Catalogue& catalogue);

} // namespace warplens::trace
