#pragma once

#include "core/lang/library/function.hpp"

namespace warplens {

/// Returns a compact layout in the order of a tuple, `LayoutLeft` or `LayoutRight`.
[[nodiscard]] Layout orderedLayout(const IntTuple& shape, const Value& order);

/// Returns the layout that the call's last arguments give: a shape at `first`, then perhaps a stride or an order's tag.
[[nodiscard]] Layout layoutFromShape(const Call& call, std::size_t first);

/// Throws InputError if the call's first argument is a swizzled layout, for which CuTe has no such function.
void requireNoSwizzle(const Call& call);

/// Returns a tuple that is nested like `tiler`, for a function that looks only at the nesting.
[[nodiscard]] IntTuple profileOf(const Tiler& tiler);

} // namespace warplens
