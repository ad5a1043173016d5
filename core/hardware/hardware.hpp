#pragma once

#include <cstdint>

namespace warplens {

inline constexpr std::int32_t warpSize = 32;

} // namespace warplens
