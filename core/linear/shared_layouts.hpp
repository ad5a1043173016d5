#pragma once

// The encodings that place a tensor in shared memory. Their layouts map an offset, in elements, and a CTA to the
// element there. These functions throw InputError for parameters that Triton refuses. A shape must have the encoding's
// rank.

#include "core/linear/pattern.hpp"

namespace warplens::linear {

[[nodiscard]] LinearLayout sharedLayout(const Encoding& encoding, const Shape& shape);

/// A shape on which the encoding shows its whole pattern.
[[nodiscard]] Shape sharedTile(const Encoding& encoding);

/// Unused elements that follow every so many offsets.
struct Padding {
    std::int64_t interval = 1;
    std::int64_t elements = 0;
};

[[nodiscard]] std::vector<Padding> paddingOf(const Encoding& encoding);

/// Where the element with a layout's `offset` lies once the padding is put in.
[[nodiscard]] std::int64_t padded(std::int64_t offset, std::span<const Padding> padding);

} // namespace warplens::linear
