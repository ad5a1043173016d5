#pragma once

#include "core/cute/atoms/tiled_copy.hpp"
#include "core/figure/model/figure.hpp"

namespace warplens {

/// Tensor memory as lanes × columns, with the thread that loads or stores each cell. Returns nothing unless the copy is
/// one `tcgen05.ld` or `tcgen05.st` for each warp of a warpgroup, as `make_tmem_copy` makes it.
[[nodiscard]] std::optional<Figure> tmemFigure(const TiledCopy& copy);

} // namespace warplens
