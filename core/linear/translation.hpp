#pragma once

// Translates between CuTe's layouts and linear ones. The two agree where every extent is a power of two and no two
// modes share a bit, since a sum is then an XOR. CuTe counts a tile's elements column-major, and Triton row-major.

#include "core/cute/algebra/tensor.hpp"
#include "core/linear/triton_type.hpp"

namespace warplens::linear {

/// Law: thread t and value v hold the same element in both, where t is `lane + lanes * (warp + warps * block)`.
/// Returns nothing if two bases share a bit.
[[nodiscard]] std::optional<Layout> threadValueLayoutOf(const LinearLayout& tensor);

/// Law: every element has the same offset in both. Returns nothing unless the buffer is a strided layout under at most
/// one of CuTe's swizzles, or one with padding.
[[nodiscard]] std::optional<ComposedLayout> offsetLayoutOf(const TritonType& buffer);

/// The reverse of threadValueLayoutOf(), as a `linear` encoding. Throws InputError, with the cause, if there is none.
[[nodiscard]] TritonType fromThreadValueLayout(const Layout& tv, const Shape& tile, std::int32_t lanes);

/// The reverse of offsetLayoutOf(), as a `shared_linear` encoding with one dimension for each mode. Throws InputError,
/// with the cause, if there is none.
[[nodiscard]] TritonType fromOffsetLayout(const Tensor& tensor);

/// Maps each bit of a layout's index to its offset. Returns nothing unless the layout is linear over F2.
[[nodiscard]] std::optional<std::vector<std::uint64_t>> basesOf(const Layout& layout);

} // namespace warplens::linear
