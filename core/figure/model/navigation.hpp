#pragma once

#include "core/figure/model/figure.hpp"

#include <string_view>

namespace warplens {

/// The selection `by` rows and columns further, as drawn. A single step off a grid's edge goes on into the grid that
/// `placement` has there; a longer one stops at the edge. From nothing, or from a grid that is not drawn, it goes to
/// the first cell.
[[nodiscard]] Selection stepped(const Figure& figure, const Placement& placement, const Selection& from, Cell by);

/// Reads a cell, "A:8,9", or a thread, "T37" or "37". Throws InputError if the figure has no such thing.
[[nodiscard]] Selection parseTarget(const Figure& figure, std::string_view text);

/// The selected cell, or else the first one of the selected thread.
[[nodiscard]] std::optional<CellRef> placeOf(const Figure& figure, const Selection& selection);

} // namespace warplens
