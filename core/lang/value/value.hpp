#pragma once

#include "core/cute/analysis/reasons.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

/// The most integers that one tuple or layout may hold.
inline constexpr std::size_t maxLeaves = 4096;

/// A tag such as `LayoutRight` or `Major::K`, or the words for something else that has no picture.
struct Symbol {
    std::string name;
    std::string kind = "a tag";
};

/// How a value came about, for its picture and the inspector.
struct Origin {
    std::optional<Derivation> derivation;
    Reasons reasons;
    bool isPrinted = false; ///< A tensor that was pasted as CuTe printed it, and so stands for its layout.
};

template <class T, class... Listed>
concept OneOf = (std::same_as<T, Listed> || ...);

/// A tuple of integers is always held as an IntTuple, and any layout as a ComposedLayout.
template <class T>
concept Held = OneOf<T, IntTuple, Tiler, ComposedLayout, Swizzle, Iterator, Tensor, ElementType, Symbol, MmaAtom,
                     TiledMma, ThreadMma, CopyAtom, TiledCopy, ThreadCopy>;

/// What an expression evaluates to. A C++ type is its one value. Copies are cheap.
class Value {
public:
    template <Held T>
    Value(T held);
    Value(Layout layout);
    Value(Integer integer);

    /// Null if it holds something else.
    template <Held T>
    [[nodiscard]] const T* get() const;
    /// Throws InputError if it holds something else.
    template <Held T>
    [[nodiscard]] const T& as() const;

    [[nodiscard]] const Origin& origin() const;
    [[nodiscard]] Value from(Origin origin) const;

    /// As `cute::print` writes it.
    friend std::string toString(const Value& value);
    /// "a layout", "an MMA atom": for messages.
    friend std::string kindOf(const Value& value);

private:
    struct Content;

    std::shared_ptr<const Content> m_content;
    std::shared_ptr<const Origin> m_origin;
};

// Each of these throws InputError if `value` cannot be seen that way.
[[nodiscard]] Integer asInteger(const Value& value);
/// Without a swizzle.
[[nodiscard]] const Layout& asLayout(const Value& value);
/// A layout, or a tensor's.
[[nodiscard]] const ComposedLayout& asComposed(const Value& value);
/// A layout is taken as a tensor at null.
[[nodiscard]] Tensor asTensor(const Value& value);
/// An integer, `_`, a layout, or a tuple of those.
[[nodiscard]] Tiler asTiler(const Value& value);
/// The shape of a tuple, tiler, layout or tensor.
[[nodiscard]] IntTuple asShape(const Value& value);
/// A thread's slice serves as the tiled MMA or copy that it was taken from.
[[nodiscard]] const TiledMma& asTiledMma(const Value& value);
[[nodiscard]] const TiledCopy& asTiledCopy(const Value& value);

[[nodiscard]] bool hasLayout(const Value& value);
/// True for a tuple of known, positive integers.
[[nodiscard]] bool isShape(const Value& value);
/// True if the value can be drawn. A number, a type or a tag cannot.
[[nodiscard]] bool hasPicture(const Value& value);

[[nodiscard]] Iterator pointerTo(const ElementType& type);
/// Without a name if only its width is known. Throws InputError if not even that is.
[[nodiscard]] ElementType elementTypeOf(const Iterator& pointer);

/// `value`, a layout or a tensor, with another inner layout and the same swizzle and pointer.
[[nodiscard]] Value withLayout(const Value& value, Layout layout);

/// The tiler in its simplest form: a tuple of integers, a layout, or itself.
[[nodiscard]] Value valueOfTiler(const Tiler& tiler);
[[nodiscard]] Value tupleOf(const std::vector<Value>& modes);

} // namespace warplens
