#pragma once

#include "core/cute/layout/layout.hpp"

#include <cstdint>

namespace warplens {

/// Returns the layout of the same memory in elements `factor` times as wide. Each static stride must divide `factor` or
/// be a multiple of it.
///
/// Example: (8,4):(1,8) by 2 gives (4,4):(1,4).
[[nodiscard]] Layout upcast(const Layout& layout, std::int64_t factor);

/// Returns the layout of the same memory in elements `factor` times as narrow. Modes of stride ±1 grow, and other
/// strides are scaled.
[[nodiscard]] Layout downcast(const Layout& layout, std::int64_t factor);

/// Returns a compact layout of the same shape, whose modes lie in the order of `layout`'s strides.
[[nodiscard]] Layout layoutLike(const Layout& layout);

/// Returns a compact layout of the same shape for registers. Mode 0, which one instruction uses, comes first, and the
/// other modes lie in the order of their strides.
[[nodiscard]] Layout fragmentLike(const Layout& layout);

} // namespace warplens
