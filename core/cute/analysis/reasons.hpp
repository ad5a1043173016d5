#pragma once

// Answers to "why this shape?".

#include "core/cute/analysis/derivation.hpp"
#include "core/cute/atoms/tiled_copy.hpp"
#include "core/cute/atoms/tiled_mma.hpp"

#include <string>
#include <vector>

namespace warplens {

/// One mode of a result, such as {"MMA_M", "_4", "128 along M ÷ (16 an atom × 2 atoms)"}.
struct ModeReason {
    std::string name;
    std::string shape;
    std::string why;
};
using Reasons = std::vector<ModeReason>;

/// For a thread's part, of shape `part`, of an operand of shape `whole`.
[[nodiscard]] Reasons reasonsForPartition(const TiledMma& mma, Operand operand, const IntTuple& whole,
                                          const IntTuple& part);
[[nodiscard]] Reasons reasonsForPartition(const TiledCopy& copy, const IntTuple& whole, const IntTuple& part);
[[nodiscard]] Reasons reasonsForRetile(const TiledCopy& copy, const IntTuple& part);

/// For `local_tile`, whose first modes are the tile's, and `local_partition`, whose modes count the tiles.
[[nodiscard]] Reasons reasonsForLocalTile(const IntTuple& whole, const Tiler& tiler, const Tiler& coord,
                                          const IntTuple& part);
[[nodiscard]] Reasons reasonsForLocalPartition(const IntTuple& whole, const IntTuple& threads, const IntTuple& part);

/// For `tile_to_shape`.
[[nodiscard]] Reasons reasonsForTiledShape(const Layout& block, const IntTuple& result);

/// For the halves of a divide or a product; none for a composition.
[[nodiscard]] Reasons reasonsFor(const Derivation& derivation);

/// For the tile itself, and a thread's share of it.
[[nodiscard]] Reasons reasonsFor(const TiledMma& mma);
[[nodiscard]] Reasons reasonsFor(const TiledCopy& copy);

} // namespace warplens
