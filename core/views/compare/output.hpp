#pragma once

// What `warplens compare` prints. `docs/command-line.md` describes the JSON.

#include "core/views/compare/operand_handover.hpp"

namespace warplens {

// If a `thread` is given, the map of registers is for that thread alone.

[[nodiscard]] std::string textOf(const OperandHandover& handover, std::optional<std::int32_t> thread);
[[nodiscard]] std::string jsonOf(const OperandHandover& handover, std::optional<std::int32_t> thread);

} // namespace warplens
