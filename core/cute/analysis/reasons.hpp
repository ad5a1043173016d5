#pragma once

// These functions explain why a result has the shape that it has.

#include "core/cute/analysis/derivation.hpp"
#include "core/cute/atoms/tiled_copy.hpp"
#include "core/cute/atoms/tiled_mma.hpp"

#include <string>
#include <vector>

namespace warplens {

/// The explanation of one mode of a result, such as {"MMA_M", "_4", "128 along M ÷ (16 per atom × 2 atoms)"}.
struct ModeReason {
    std::string name;
    std::string shape;
    std::string why;
};
using Reasons = std::vector<ModeReason>;

/// Explains the shape `part` of a thread's partition of an operand, whose shape is `whole`.
[[nodiscard]] Reasons reasonsForPartition(const TiledMma& mma, Operand operand, const IntTuple& whole,
                                          const IntTuple& part);
[[nodiscard]] Reasons reasonsForPartition(const TiledCopy& copy, const IntTuple& whole, const IntTuple& part);
[[nodiscard]] Reasons reasonsForRetile(const TiledCopy& copy, const IntTuple& part);

/// Explains the result of `local_tile`, whose first modes are the tile's and whose other modes count the tiles.
[[nodiscard]] Reasons reasonsForLocalTile(const IntTuple& whole, const Tiler& tiler, const Tiler& coord,
                                          const IntTuple& part);
[[nodiscard]] Reasons reasonsForLocalPartition(const IntTuple& whole, const IntTuple& threads, const IntTuple& part);

/// Explains the result of `tile_to_shape`.
[[nodiscard]] Reasons reasonsForTiledShape(const Layout& block, const IntTuple& result);

/// Explains the two halves of a divide or a product. A composition gets no explanation.
[[nodiscard]] Reasons reasonsFor(const Derivation& derivation);

/// Explains the size of the tile, and a thread's share of it.
[[nodiscard]] Reasons reasonsFor(const TiledMma& mma);
[[nodiscard]] Reasons reasonsFor(const TiledCopy& copy);

} // namespace warplens
