#pragma once

// Turns CuTe's copies and layouts into the plain tables that the bank analysis takes.

#include "core/cute/analysis/memory_tile.hpp"
#include "core/cute/atoms/tiled_copy.hpp"
#include "core/views/banks/traffic.hpp"

namespace warplens {

/// Reads a tensor as a matrix in memory. A layout with one mode counts as a single column.
[[nodiscard]] MemoryTile memoryTileOf(const Tensor& tensor, int elementBits,
                                      int log2Reach = MemoryTile::usualLog2Reach);

/// The offsets of those cells of `tile` that lie in `region`.
[[nodiscard]] Offsets tileOffsets(const MemoryTile& tile, TileRegion region);

/// The numbers of rows and columns after which a copy repeats its pattern.
[[nodiscard]] Extent periodOf(const TiledCopy& copy, bool isTransposed = false);

/// The instructions of one side of a copy, whose threads have the cells that `partition_S` or `partition_D` gives them.
/// Throws InputError past the limits.
[[nodiscard]] Traffic copyTraffic(const TiledCopy& copy, Side side, TileRegion region, AccessKind kind = {});

} // namespace warplens
