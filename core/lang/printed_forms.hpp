#pragma once

#include "core/lang/syntax.hpp"
#include "core/lang/value.hpp"

#include <functional>

namespace warplens {

// The values of things as CuTe prints them. `evaluate` gives the value of a part.
using Evaluate = std::function<Value(const Node&)>;

[[nodiscard]] Value valueOfBlock(const Node& block, const Evaluate& evaluate);
/// Of the address it keeps only the low bits that a swizzle on the pointer depends on.
[[nodiscard]] Value valueOfAddress(const Node& address, const Evaluate& evaluate);
/// `[pointer o] [swizzle o offset o] layout`.
[[nodiscard]] Value valueOfChain(const Node& chain, const Evaluate& evaluate);

} // namespace warplens
