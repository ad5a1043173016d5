#pragma once

#include "core/figure/model/figure.hpp"

#include <iosfwd>

namespace warplens {

/// The JSON of `warplens show`, described in `docs/command-line.md`. Refuses a grid past maxGridCells.
void writeJson(std::ostream& out, const Figure& figure, const View& view);

} // namespace warplens
