#pragma once

#include "core/figure/model/figure.hpp"

#include <iosfwd>

namespace warplens {

/// The figure for a terminal: its grids in CuTe's coordinates, then the selection and the notes.
/// With a thread selected, only that thread's cells are filled in. Refuses a grid past maxGridCells.
void writeText(std::ostream& out, const Figure& figure, const View& view);

} // namespace warplens
