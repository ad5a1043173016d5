#pragma once

// Writes a layout of static integers as C++ or Python source code.

#include "core/cute/algebra/swizzle.hpp"
#include "core/linear/encoding.hpp"

namespace warplens {

/// `scope` goes before each of CuTe's names, as "cute::" does.
[[nodiscard]] std::string toCpp(const ComposedLayout& composed, std::string_view scope = {});
[[nodiscard]] std::string toPython(const ComposedLayout& composed);

/// Writes the composition of `swizzle` with the expression `layout`.
[[nodiscard]] std::string swizzledInCpp(const Swizzle& swizzle, std::string_view layout, std::string_view scope = {});
[[nodiscard]] std::string swizzledInPython(const Swizzle& swizzle, std::string_view layout);

/// Writes a `swizzled_shared` or `nvmma_shared` encoding without a cluster as Gluon's constructor.
[[nodiscard]] std::string toGluon(const linear::Encoding& swizzle);

} // namespace warplens
