#pragma once

// What `warplens banks` and `warplens compare` print. `docs/command-line.md` describes the JSON.

#include "core/views/banks/memory_report.hpp"
#include "core/views/compare/handover.hpp"

namespace warplens {

// `evidence` is null unless a GPU has timed the instructions.

[[nodiscard]] std::string textOf(const WarpAccess& access, const Evidence* evidence);
[[nodiscard]] std::string textOf(const MemoryReport& report, const Evidence* evidence);
[[nodiscard]] std::string jsonOf(const WarpAccess& access, const Evidence* evidence);
[[nodiscard]] std::string jsonOf(const MemoryReport& report, const Evidence* evidence);

// With a `thread`, the map of registers is that one's.

[[nodiscard]] std::string textOf(const Handover& handover, std::optional<std::int32_t> thread);
[[nodiscard]] std::string jsonOf(const Handover& handover, std::optional<std::int32_t> thread);

} // namespace warplens
