#pragma once

#include "core/kernel/ptx/module.hpp"

namespace warplens::ptx {

/// For each instruction, a rank that is higher than that of all that lead to it, but for a loop's way back. Lanes that
/// have parted meet again as soon as they can if the lowest rank always runs first.
[[nodiscard]] std::vector<std::uint32_t> ranksOf(const Function& function);

} // namespace warplens::ptx
