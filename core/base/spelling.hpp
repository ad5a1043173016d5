#pragma once

#include <span>
#include <string>
#include <string_view>

namespace warplens {

/// "did you mean X or Y?" with the names closest to `typed`, or nothing if none is close.
[[nodiscard]] std::string didYouMean(std::string_view typed, std::span<const std::string_view> names);

} // namespace warplens
