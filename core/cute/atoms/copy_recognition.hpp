#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/cute/atoms/copy_atom.hpp"

namespace warplens {

/// The catalogue's `chosen` unless that is empty, else the atom's own instruction, else the first up to SM90 with the
/// same layouts. Throws InputError if there is none.
[[nodiscard]] CopyInstruction instructionOf(const CopyAtom& atom, std::string_view chosen, const Catalogue& catalogue);

} // namespace warplens
