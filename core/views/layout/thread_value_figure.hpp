#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "core/figure/model/figure.hpp"

namespace warplens {

/// A rank-2 layout read as (thread, value) over `tile`, beside its table of indices.
[[nodiscard]] Figure threadValueFigure(const Layout& layout, Extent tile);

/// Turns the figure of `layout`'s offsets into that of its indices, beside the tile of the operand that it is.
void addOperandTile(Figure& figure, const Layout& layout, const Offer& offer, Operand operand);

/// Explains that a TV layout's index is a name for a coordinate of `grid`, not an address.
[[nodiscard]] Note indexNote(const Grid& grid);

} // namespace warplens
