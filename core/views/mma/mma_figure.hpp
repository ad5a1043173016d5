#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/figure/model/figure.hpp"

#include <string_view>

namespace warplens {

/// A, B and C of an atom. `chosen` names the instruction behind a printed block, and may be empty. `block` is for an
/// instruction that computes several products.
[[nodiscard]] Figure mmaFigure(const MmaAtom& atom, std::string_view chosen, const Catalogue& catalogue,
                               std::int64_t block = 0);

[[nodiscard]] Figure mmaFigure(const TiledMma& mma, std::string_view chosen, const Catalogue& catalogue,
                               std::int64_t block = 0);

/// What the `.row.col` of an atom's instruction is about, in a sentence or two. Empty if it has none.
[[nodiscard]] std::string packingRemarkOf(const MmaAtom& atom);

} // namespace warplens
