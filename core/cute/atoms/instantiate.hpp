#pragma once

#include "core/cute/algebra/swizzle.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/cute/atoms/copy_atom.hpp"

#include <span>
#include <string>

namespace warplens {

// These functions build the atom that a catalogue entry describes. `arguments` are its template arguments: a number in
// digits, a type by its PTX name, and anything else as written. Those that are left out take the values of the entry's
// example. Each function throws InputError for an argument that the atom does not allow.

[[nodiscard]] MmaAtom mmaAtomOf(const CatalogueEntry& entry, std::span<const std::string> arguments = {});

/// Returns the atom for the instruction's natural type.
[[nodiscard]] CopyAtom copyAtomOf(const CatalogueEntry& entry, std::span<const std::string> arguments = {});

/// Returns a shared-memory layout atom of wgmma or tcgen05.
[[nodiscard]] ComposedLayout layoutAtomOf(const CatalogueEntry& entry, std::span<const std::string> arguments = {});

/// Returns the type of an operand's elements, with the width that each takes in a register.
[[nodiscard]] ElementType operandTypeOf(const Record& record, Operand operand);

/// Returns true if the template arguments, which have no default in CuTe, decide the atom's layouts.
[[nodiscard]] bool needsArguments(const CatalogueEntry& entry);

/// Returns the entry as source text that CuTe would accept.
[[nodiscard]] std::string exampleOf(const CatalogueEntry& entry);

} // namespace warplens
