#pragma once

#include "core/figure/model/figure.hpp"

#include <span>
#include <string>

namespace warplens {

/// The offsets of one slice of a tensor, with lines between its nested modes. Without a slice, the modes past the
/// second run across too.
[[nodiscard]] Grid tableGrid(std::string name, const Tensor& tensor, std::span<const std::int64_t> slice);

} // namespace warplens
