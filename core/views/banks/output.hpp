#pragma once

// What `warplens banks` prints. `docs/command-line.md` describes the JSON.

#include "core/views/banks/memory_report.hpp"

namespace warplens {

// `evidence` is null unless a GPU has timed the instructions.

[[nodiscard]] std::string textOf(const WarpAccess& access, const Evidence* evidence);
[[nodiscard]] std::string textOf(const MemoryReport& report, const Evidence* evidence);
[[nodiscard]] std::string jsonOf(const WarpAccess& access, const Evidence* evidence);
[[nodiscard]] std::string jsonOf(const MemoryReport& report, const Evidence* evidence);

} // namespace warplens
