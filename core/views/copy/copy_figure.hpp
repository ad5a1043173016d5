#pragma once

#include "core/cute/atoms/tiled_copy.hpp"
#include "core/figure/model/figure.hpp"

namespace warplens {

/// Source beside destination. The same cell of both is the same element.
[[nodiscard]] Figure copyFigure(const TiledCopy& copy);

/// The same for one instruction, its elements drawn in rows as they lie in memory.
[[nodiscard]] Figure copyFigure(const CopyAtom& atom);

} // namespace warplens
