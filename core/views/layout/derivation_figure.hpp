#pragma once

#include "core/cute/analysis/derivation.hpp"
#include "core/figure/model/figure.hpp"

namespace warplens {

/// Puts the inputs before the figure's grids, which are slices of the result, and links them. A divide or a product
/// gets its tiles. Inputs that are too large get a note instead.
void addInputs(Figure& figure, const Derivation& derivation);

} // namespace warplens
