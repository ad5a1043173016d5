#pragma once

// The encodings that spread a tensor over registers, lanes, warps and CTAs. These functions throw InputError for
// parameters that Triton refuses. A shape must have the encoding's rank.

#include "core/linear/pattern.hpp"

namespace warplens::linear {

[[nodiscard]] LinearLayout distributedLayout(const Encoding& encoding, const Shape& shape);

/// The shape that the encoding covers without repeating.
[[nodiscard]] Shape distributedTile(const Encoding& encoding);

} // namespace warplens::linear
