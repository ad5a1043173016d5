#pragma once

#include "core/figure/drawing/arrangement.hpp"

namespace warplens {

/// Explains the labels, colours, bands and lines that the arranged grids have, and no others.
[[nodiscard]] Legend legendOf(const Figure& figure, const View& view, const Arrangement& arrangement);

} // namespace warplens
