#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace warplens {

/// "0–3, 16–19", for ascending numbers.
[[nodiscard]] std::string rangesText(std::span<const std::int32_t> numbers);

} // namespace warplens
