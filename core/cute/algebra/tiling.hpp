#pragma once

#include "core/cute/layout/tiler.hpp"

#include <cstdint>

namespace warplens {

/// A divide or a product splits each tiled mode in two: tile and rest, or block and repeats.
/// These are the ways to order the halves, shown for the modes (M,N,L) and a tiler of two modes.
enum class Grouping : std::uint8_t {
    Logical, ///< ((M0,M1),(N0,N1),L)
    Zipped,  ///< ((M0,N0),(M1,N1,L))
    Tiled,   ///< ((M0,N0),M1,N1,L)
    Flat,    ///< (M0,N0,M1,N1,L)
    Blocked, ///< ((block M, repeats M),(block N, repeats N)), which is only for a product of two whole layouts.
    Raked,   ///< ((repeats M, block M),(repeats N, block N)), which is also only for such a product.
};

/// Reorders the result of a logical divide or product by `tiler`.
[[nodiscard]] Layout regroup(const Layout& logical, const Tiler& tiler, Grouping grouping);

/// Splits `layout` into the elements that `tiler` names and the copies of that tile.
///
/// Law: it is composition(layout, (tiler, complement(tiler, size(layout)))).
/// Example: 12:1 by 4 gives (4,3):(1,4). The last mode is unbounded, so 10:1 gives the same.
[[nodiscard]] Layout divide(const Layout& layout, const Tiler& tiler, Grouping grouping = Grouping::Logical);

/// Repeats `block` in the pattern of `tiler`.
///
/// Law: mode 0 is `block`, and mode 1 is composition(complement(block, size(block) * cosize(tiler)), tiler).
/// Example: 4:1 by 3:1 gives (4,3):(1,4).
[[nodiscard]] Layout product(const Layout& block, const Tiler& tiler, Grouping grouping = Grouping::Logical);

/// Returns the block and the tiler as a product of that grouping uses them: blocked and raked ones pad both to one
/// rank.
[[nodiscard]] std::pair<Layout, Tiler> productOperands(const Layout& block, const Tiler& tiler, Grouping grouping);

/// Returns how many blocks go along each mode of `shape`. Throws InputError if a static extent is no multiple of the
/// block's.
[[nodiscard]] IntTuple blocksInShape(const Layout& block, const IntTuple& shape);

} // namespace warplens
