#pragma once

#include "core/lang/library/function.hpp"

namespace warplens {

/// Returns the entry's value for the call's template arguments, with a warning if CuTe has it wrong or if it has taken
/// its example's arguments.
[[nodiscard]] Value valueOfEntry(const CatalogueEntry& entry, Call& call);

/// Returns the atom `name<templateArguments…>`. Its warnings go to `call`.
[[nodiscard]] Value atomNamed(std::string_view name, std::vector<Value> templateArguments, Call& call);

/// Returns the name of the argument, which must be a member of the DSL's enumeration `family`.
[[nodiscard]] std::string_view enumeratorAt(const Call& call, std::size_t index, std::string_view family);

/// Returns the tag `Major::K` or `Major::MN`.
[[nodiscard]] Value majorTag(bool isMnMajor);
/// Returns true for `Major::MN` and false for `Major::K`. Throws InputError for anything else.
[[nodiscard]] bool isMnMajor(const Value& major);

/// Returns the name of the shared-memory layout atom with the widest swizzle whose rows divide `extent` elements.
/// Throws InputError if not even rows of 16 bytes do.
[[nodiscard]] std::string widestSwizzleFor(bool isMnMajor, std::int64_t extent, const ElementType& type);

/// Returns the wgmma atom of the shape 64×`n` for these types. Throws InputError if there is no such instruction.
[[nodiscard]] Value wgmmaAtom(const PerOperand<ElementType>& types, std::int64_t n, bool readsAFromRegisters,
                              const Value& majorOfA, const Value& majorOfB, bool isSparse, Call& call);

} // namespace warplens
