#pragma once

#include "core/lang/value/value.hpp"
#include "core/linear/triton_type.hpp"

namespace warplens {

/// Gives layouts that are used together one shape: that of the first which has its own, or else the smallest that holds
/// a tile of each. Throws InputError if they differ in rank or in their own shapes.
[[nodiscard]] std::vector<linear::TritonType> withCommonShape(std::span<const Value> values);

} // namespace warplens
