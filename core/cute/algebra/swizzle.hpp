#pragma once

#include "core/cute/layout/tiler.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warplens {

/// CuTe's Swizzle<B,M,S>: XORs `bits` bits of an offset into those `shift` places lower, leaving the lowest `base`.
///
///     Swizzle<2,1,3>:   . . . Y Y . Z Z .   becomes   . . . Y Y . (Z^Y) (Z^Y) .
///
/// Law: applying it twice changes nothing.
class Swizzle {
public:
    /// Throws InputError if the two groups of bits would overlap.
    Swizzle(std::int64_t bits, std::int64_t base, std::int64_t shift);

    [[nodiscard]] int bits() const { return m_bits; }
    [[nodiscard]] int base() const { return m_base; }
    [[nodiscard]] int shift() const { return m_shift; }

    [[nodiscard]] std::int64_t readMask() const;
    [[nodiscard]] std::int64_t changedMask() const;
    /// Returns the bits of `offset` that are read, moved to where they act.
    [[nodiscard]] std::int64_t effect(std::int64_t offset) const;
    [[nodiscard]] std::int64_t operator()(std::int64_t offset) const { return offset ^ effect(offset); }

    /// Returns the same permutation on elements 2^`log2Factor` times as wide, or as narrow if that is negative.
    [[nodiscard]] Swizzle widened(int log2Factor) const;

private:
    int m_bits;
    int m_base;
    int m_shift;
};

/// An offset of which only some bits are dynamic.
struct MixedOffset {
    std::int64_t value = 0;
    std::int64_t dynamicMask = 0;
};

/// The name of the definition by which the user gives the element width, where a swizzle on byte addresses lacks it.
inline constexpr std::string_view elementBitsName = "element_bits";

/// The swizzle and the offset that stand before a layout in `Sw<3,3,3> o _0 o …` or `Sw<3,4,3> o smem_ptr[16b](unset) o
/// …`.
struct Swizzling {
    Swizzle swizzle;
    MixedOffset offset;
    /// The width of the elements if the swizzle acts on their byte addresses, or 0 if it acts on element offsets.
    int elementBits = 0;
    /// The swizzle acts on byte addresses, but the width of the elements has not been given.
    bool lacksWidth = false;

    /// Throws an InputError that asks for the width of the elements, if the swizzle needs it and lacks it.
    void requireWidth() const;
    /// Returns the swizzle that the hardware applies to element offsets. Throws InputError if it lacks the width.
    [[nodiscard]] Swizzle onElements() const;
};

/// A layout, swizzled or not. Most operations act on the inner layout and keep the swizzle.
struct ComposedLayout {
    Layout layout;
    std::optional<Swizzling> swizzling;

    [[nodiscard]] ComposedLayout with(Layout other) const { return {std::move(other), swizzling}; }
};

/// Returns the value of `composed` at `coord` as CuTe computes it, which applies even a swizzle on bytes to the element
/// offset.
[[nodiscard]] IntTuple valueAt(const ComposedLayout& composed, const Tiler& coord);

struct Slice {
    ComposedLayout layout;
    IntTuple offset;
};

/// Returns the modes at which `coord` has `_`, and where they start. A swizzle that the remaining modes reach on only
/// one side turns into plain strides, which can be dynamic and negative.
///
/// Law: offset + layout(rest) == composed(coord with `rest` in place of its underscores).
[[nodiscard]] Slice sliceAndOffset(const ComposedLayout& composed, const Tiler& coord);

/// Returns the swizzle S' for which layout(swizzle(i)) == S'(layout(i)). Throws InputError if there is none.
[[nodiscard]] Swizzle carriedThrough(const Layout& layout, const Swizzle& swizzle);

/// Returns the layout for elements `newBits` wide in place of `oldBits`.
[[nodiscard]] ComposedLayout recast(const ComposedLayout& composed, std::int64_t oldBits, std::int64_t newBits);

/// Returns the base-2 logarithm of `number`. Throws InputError unless it is a power of two.
[[nodiscard]] int exactLog2(std::int64_t number);

[[nodiscard]] std::string toString(const Swizzle& swizzle);
[[nodiscard]] std::string toString(const ComposedLayout& composed);

} // namespace warplens
