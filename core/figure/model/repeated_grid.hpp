#pragma once

#include "core/figure/model/figure.hpp"

namespace warplens {

/// A grid of owners or of a memory, laid side by side until it covers `extent`, and upright.
/// Values are numbered as in a partition of that larger tile: the atom's, then down, then across.
[[nodiscard]] Grid repeatedOver(const Grid& grid, Extent extent);

/// The smallest extent that both fill.
[[nodiscard]] Extent commonTileOf(Extent one, Extent other);

} // namespace warplens
