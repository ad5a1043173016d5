#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/analysis/reasons.hpp"
#include "core/cute/atoms/tensor_map.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

namespace linear {
class TritonType;
} // namespace linear

/// The most integers that one tuple or layout may hold.
inline constexpr std::size_t maxLeaves = 4096;

/// The error for a value that only a run of the program gives, such as an element in memory. The code is not at fault.
class RunTimeValue : public InputError {
public:
    using InputError::InputError;
};

/// The composition of two swizzled layouts. It can be printed and evaluated at a coordinate, and nothing else.
struct TwiceSwizzled {
    Swizzle outer;
    ComposedLayout inner;
};

/// A tag such as `LayoutRight` or `Major::K`, or the words for something else that has no picture.
struct Symbol {
    std::string name;
    std::string kind = "a tag";
    std::shared_ptr<const TwiceSwizzled> layout; ///< The layout that the words spell, or null.
    std::optional<int> order;                    ///< Its place among the symbols of its kind, if `<` compares those.
};

/// A record of how a value came about, for its picture and the inspector.
struct Origin {
    std::optional<Derivation> derivation;
    Reasons reasons;
    /// The value is a tensor that was pasted as CuTe printed it, and so stands for its layout.
    bool isPrinted = false;
};

template <class T, class... Listed>
concept OneOf = (std::same_as<T, Listed> || ...);

/// The types that a Value can hold. A tuple of integers is always held as an IntTuple, and any layout as a
/// ComposedLayout.
template <class T>
concept Held = OneOf<T, IntTuple, Tiler, ComposedLayout, Swizzle, Iterator, Tensor, ElementType, Symbol, MmaAtom,
                     TiledMma, ThreadMma, CopyAtom, TiledCopy, ThreadCopy, TensorMap, linear::TritonType>;

/// One of CuTe's or Triton's values. A C++ type that has only one value is represented by that value. Copies are cheap.
class Value {
public:
    template <Held T>
    Value(T held);
    Value(Layout layout);
    Value(Integer integer);

    /// Returns the held value, or null if it is of another type.
    template <Held T>
    [[nodiscard]] const T* get() const;
    /// Returns the held value. Throws InputError if it is of another type.
    template <Held T>
    [[nodiscard]] const T& as() const;

    /// Returns true if both are copies of one value, and not only equal.
    [[nodiscard]] bool isCopyOf(const Value& other) const { return m_content == other.m_content; }

    [[nodiscard]] const Origin& origin() const;
    [[nodiscard]] Value from(Origin origin) const;

    /// Writes the value as `cute::print` does.
    friend std::string toString(const Value& value);
    /// Returns words for messages, such as "a layout" or "an MMA atom".
    friend std::string kindOf(const Value& value);

private:
    struct Content;

    std::shared_ptr<const Content> m_content;
    std::shared_ptr<const Origin> m_origin;
};

// Each of these throws InputError if `value` cannot be seen that way.
[[nodiscard]] Integer asInteger(const Value& value);
/// Returns the layout, which must have no swizzle.
[[nodiscard]] const Layout& asLayout(const Value& value);
/// Returns the layout, or the layout of a tensor, with any swizzle.
[[nodiscard]] const ComposedLayout& asComposed(const Value& value);
/// Returns the tensor. A layout becomes a tensor with a null pointer.
[[nodiscard]] Tensor asTensor(const Value& value);
/// Returns an integer, `_`, a layout, or a tuple of those as a tiler.
[[nodiscard]] Tiler asTiler(const Value& value);
/// Returns the shape of a tuple, tiler, layout or tensor.
[[nodiscard]] IntTuple asShape(const Value& value);
/// Returns the tiled MMA, or the one that a thread's slice was taken from.
[[nodiscard]] const TiledMma& asTiledMma(const Value& value);
[[nodiscard]] const TiledCopy& asTiledCopy(const Value& value);

/// Returns how many independent products an MMA computes at once, and 1 for any other value.
[[nodiscard]] std::int64_t blocksOf(const Value& value);

[[nodiscard]] bool hasLayout(const Value& value);
/// Returns true for a layout of Triton's in registers.
[[nodiscard]] bool isTritonTensor(const Value& value);
/// Returns true for a layout of Triton's in shared memory.
[[nodiscard]] bool isTritonBuffer(const Value& value);
/// Returns true for a tuple of known, positive integers.
[[nodiscard]] bool isShape(const Value& value);
/// Returns true if the value can be drawn. A number, a type or a tag cannot.
[[nodiscard]] bool hasPicture(const Value& value);

[[nodiscard]] Iterator pointerTo(const ElementType& type);
/// Returns the type of the elements that `pointer` points at, which has no name if only its width is known. Throws
/// InputError if not even that is.
[[nodiscard]] ElementType elementTypeOf(const Iterator& pointer);

/// Returns the layout or tensor `value` with another inner layout, and the same swizzle and pointer.
[[nodiscard]] Value withLayout(const Value& value, Layout layout);

/// Returns the tiler in its simplest form: a tuple of integers, a layout, or itself.
[[nodiscard]] Value valueOfTiler(const Tiler& tiler);
[[nodiscard]] Value tupleOf(const std::vector<Value>& modes);

} // namespace warplens
