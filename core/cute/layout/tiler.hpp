#pragma once

#include "core/cute/layout/layout.hpp"

#include <optional>
#include <string>
#include <variant>

namespace warplens {

/// CuTe's `_`: in a tiler it leaves a mode alone, and in a coordinate it keeps a mode.
struct Underscore {
    bool operator==(const Underscore&) const = default;
};

using TilerLeaf = std::variant<Integer, Underscore, Layout>;

/// What an operation applies to a layout. A tuple applies mode by mode, and an integer `n` stands for `n:1`.
/// A coordinate for slicing is a tiler without layouts.
using Tiler = Tree<TilerLeaf>;

[[nodiscard]] Tiler tilerOf(const IntTuple& tuple);
[[nodiscard]] Tiler tilerOf(const Layout& layout);
[[nodiscard]] Tiler underscore();
/// Returns `_` for a count of 1, and else a tuple of that many `_`.
[[nodiscard]] Tiler underscores(std::size_t count);

[[nodiscard]] bool isUnderscore(const Tiler& tiler);
[[nodiscard]] bool hasUnderscore(const Tiler& tiler);

/// Returns the tiler as a tuple of integers, if that is all it holds.
[[nodiscard]] std::optional<IntTuple> intTupleOf(const Tiler& tiler);

/// Returns the layout that a leaf other than `_` stands for.
[[nodiscard]] Layout layoutOf(const TilerLeaf& leaf);
[[nodiscard]] IntTuple shapeOf(const Tiler& tiler);

/// Throws InputError if the tuple `tiler` has more modes than `layout`.
void requireModesFor(const Tiler& tiler, const Layout& layout);

/// Applies `operation` to each part of `layout` and the leaf of `tiler` that stands for it.
/// Modes that the tiler omits, or gives `_`, stay as they are.
template <class Operation>
[[nodiscard]] Layout byMode(const Layout& layout, const Tiler& tiler, const Operation& operation) {
    if (tiler.isLeaf()) {
        return isUnderscore(tiler) ? layout : operation(layout, layoutOf(tiler.leaf()));
    }
    requireModesFor(tiler, layout);
    std::vector<Layout> modes = layout.modes();
    for (std::size_t mode = 0; mode < tiler.rank(); ++mode) {
        modes[mode] = byMode(modes[mode], tiler[mode], operation);
    }
    return concatenate(modes);
}

[[nodiscard]] std::string toString(const TilerLeaf& leaf);

} // namespace warplens
