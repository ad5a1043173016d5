#pragma once

#include "core/cute/algebra/swizzle.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warplens {

/// The pointer or the coordinate that a tensor's offsets are added to. There is no memory behind it, and a pointer
/// starts out null.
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
    int elementBits = 0; ///< The width of an element, or 0 if its type is not known.
    /// The distance from null in elements, or the coordinate of a coordinate tensor.
    IntTuple position = Integer();
    std::optional<Swizzle> swizzle; ///< The swizzle that is applied to the byte address, if any.
    /// The element type's name for findElementType(). It is empty if only the width is known.
    std::string_view elementName;
    /// CuTe made the pointer for its type, so for elements of less than a byte it is a `subbyte_iterator`.
    bool isPacked = false;
};

struct Tensor {
    Iterator iterator;
    ComposedLayout layout;

    [[nodiscard]] Tensor with(Layout other) const { return {iterator, layout.with(std::move(other))}; }
};

/// Makes a tensor. A swizzle that acts on bytes moves from the layout to the pointer, as it does in CuTe.
[[nodiscard]] Tensor makeTensor(Iterator iterator, const ComposedLayout& layout);

/// Returns the swizzle of the tensor's pointer, if it has one.
[[nodiscard]] std::optional<Swizzling> swizzlingOf(const Iterator& pointer);

/// Returns true if a swizzle on bytes, be it in the layout or in the pointer, lacks the width of the elements.
[[nodiscard]] bool lacksWidth(const Tensor& tensor);
/// Gives the element width to a swizzle on bytes that lacks it, and moves that swizzle to the pointer. Any other tensor
/// stays as it is.
[[nodiscard]] Tensor withElementBits(Tensor tensor, int bits);

/// Returns the tensor in which each element is its own coordinate.
[[nodiscard]] Tensor identityTensor(const IntTuple& shape);

[[nodiscard]] Tensor slice(const Tensor& tensor, const Tiler& coord);

/// Implements CuTe's `local_tile`, which returns the tile at `coord` among the tiles of `tiler`. Modes that `coord`
/// omits are kept.
[[nodiscard]] Tensor innerPartition(const Tensor& tensor, const Tiler& tiler, const Tiler& coord);
/// Returns the element at `coord` of every tile.
[[nodiscard]] Tensor outerPartition(const Tensor& tensor, const Tiler& tiler, const Tiler& coord);

/// Returns the same memory as a tensor of elements `newBits` wide. Throws InputError if the type of its elements is not
/// known.
[[nodiscard]] Tensor recast(const Tensor& tensor, int newBits);

[[nodiscard]] std::string toString(const Iterator& iterator);
[[nodiscard]] std::string toString(const Tensor& tensor);

} // namespace warplens
