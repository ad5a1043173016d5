#pragma once

#include "core/cute/algebra/swizzle.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warplens {

/// What a tensor's offsets are added to. No memory stands behind it: a pointer starts out null.
struct Iterator {
    enum class Kind : std::uint8_t {
        Pointer,
        Global,
        Shared,
        Register,
        TensorMemory,
        Coordinate,
        GmmaDescriptor,
        UmmaDescriptor
    };

    Kind kind = Kind::Pointer;
    int elementBits = 0;            ///< 0 when the type is not known.
    IntTuple position = Integer();  ///< In elements from null, or a coordinate.
    std::optional<Swizzle> swizzle; ///< Applied to the byte address.
    std::string_view elementName;   ///< As findElementType() takes it, where more than its width is known.
};

struct Tensor {
    Iterator iterator;
    ComposedLayout layout;

    [[nodiscard]] Tensor with(Layout other) const { return {iterator, layout.with(std::move(other))}; }
};

/// A swizzle that is meant for bytes moves from the layout to the pointer, as it does in CuTe.
[[nodiscard]] Tensor makeTensor(Iterator iterator, const ComposedLayout& layout);

/// The swizzle of the tensor's pointer, if it has one.
[[nodiscard]] std::optional<Swizzling> swizzlingOf(const Iterator& pointer);

/// True if a swizzle on bytes, be it in the layout or in the pointer, lacks the width of the elements.
[[nodiscard]] bool lacksWidth(const Tensor& tensor);
/// Gives such a swizzle that width, and moves it to the pointer. Any other tensor stays as it is.
[[nodiscard]] Tensor withElementBits(Tensor tensor, int bits);

/// Each element is its own coordinate.
[[nodiscard]] Tensor identityTensor(const IntTuple& shape);

[[nodiscard]] Tensor slice(const Tensor& tensor, const Tiler& coord);

/// CuTe's `local_tile`: the tile at `coord` among the tiles of `tiler`. Modes that `coord` omits are kept.
[[nodiscard]] Tensor innerPartition(const Tensor& tensor, const Tiler& tiler, const Tiler& coord);
/// The element at `coord` of every tile.
[[nodiscard]] Tensor outerPartition(const Tensor& tensor, const Tiler& tiler, const Tiler& coord);

/// Throws InputError if the type of the tensor's elements is not known.
[[nodiscard]] Tensor recast(const Tensor& tensor, int newBits);

[[nodiscard]] std::string toString(const Iterator& iterator);
[[nodiscard]] std::string toString(const Tensor& tensor);

} // namespace warplens
