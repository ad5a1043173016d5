#pragma once

#include "core/lang/syntax.hpp"
#include "core/lang/value.hpp"

#include <functional>

namespace warplens {

/// The value that a printed block describes. `evaluate` gives the value of one of its lines.
[[nodiscard]] Value valueOfBlock(const Node& block, const std::function<Value(const Node&)>& evaluate);

} // namespace warplens
