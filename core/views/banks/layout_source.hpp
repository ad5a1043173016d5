#pragma once

// Writes a layout of static integers as C++ or Python source code.

#include "core/cute/algebra/swizzle.hpp"

namespace warplens {

[[nodiscard]] std::string toCpp(const ComposedLayout& composed);
[[nodiscard]] std::string toPython(const ComposedLayout& composed);

} // namespace warplens
