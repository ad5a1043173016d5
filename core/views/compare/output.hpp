#pragma once

// What `warplens compare` prints. `docs/command-line.md` describes the JSON.

#include "core/views/compare/operand_handover.hpp"

namespace warplens {

// With a `thread`, the map of registers is that one's.

[[nodiscard]] std::string textOf(const OperandHandover& handover, std::optional<std::int32_t> thread);
[[nodiscard]] std::string jsonOf(const OperandHandover& handover, std::optional<std::int32_t> thread);

} // namespace warplens
