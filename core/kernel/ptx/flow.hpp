#pragma once

#include "core/kernel/ptx/module.hpp"

namespace warplens::ptx {

/// The instructions that can follow the one at `at`, in ascending order.
[[nodiscard]] std::vector<std::uint32_t> successorsOf(const Function& function, std::uint32_t at);

/// Gives each instruction a rank that is higher than those of all instructions leading to it, apart from the back edges
/// of loops. If the lowest rank always runs first, lanes that have diverged reconverge as soon as they can.
[[nodiscard]] std::vector<std::uint32_t> ranksOf(const Function& function);

} // namespace warplens::ptx
