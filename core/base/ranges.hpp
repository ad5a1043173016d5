#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace warplens {

/// Writes ascending numbers as ranges, as in "0–3, 16–19".
[[nodiscard]] std::string rangesText(std::span<const std::int32_t> numbers);

} // namespace warplens
