#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/cute/atoms/copy_atom.hpp"

namespace warplens {

/// Returns the instruction behind `atom`. That is the catalogue's `chosen` unless it is empty, else the atom's own,
/// else the first up to SM90 with the same layouts. Throws InputError if there is none.
[[nodiscard]] CopyInstruction instructionOf(const CopyAtom& atom, std::string_view chosen, const Catalogue& catalogue);

} // namespace warplens
