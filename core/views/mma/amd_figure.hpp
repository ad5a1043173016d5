#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "core/figure/model/figure.hpp"

namespace warplens {

/// Turns the A, B and C of one of AMD's atoms, alone or tiled, into those of one block with AMD's register names. A
/// figure of any other atom stays as it is. Throws InputError if the instruction has no such block.
void adaptToAmd(Figure& figure, const MmaAtom& atom, std::int64_t block);

} // namespace warplens
