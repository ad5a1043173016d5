#pragma once

#include "core/lang/library/function.hpp"

namespace warplens {

/// The entry's value for the call's template arguments, with a warning if CuTe has it wrong or if it has taken its
/// example's arguments.
[[nodiscard]] Value valueOfEntry(const CatalogueEntry& entry, Call& call);

/// The atom `name<templateArguments…>`. Its warnings go to `call`.
[[nodiscard]] Value atomNamed(std::string_view name, std::vector<Value> templateArguments, Call& call);

/// `Major::K` or `Major::MN`.
[[nodiscard]] Value majorTag(bool isMnMajor);
/// Throws InputError for anything but those two.
[[nodiscard]] bool isMnMajor(const Value& major);

/// The shared-memory layout atom with the widest swizzle whose rows divide `extent` elements.
/// Throws InputError if not even 16 bytes do.
[[nodiscard]] std::string widestSwizzleFor(bool isMnMajor, std::int64_t extent, const ElementType& type);

/// wgmma's atom for 64×`n` of those types. Throws InputError if there is no such instruction.
[[nodiscard]] Value wgmmaAtom(const PerOperand<ElementType>& types, std::int64_t n, bool readsAFromRegisters,
                              const Value& majorOfA, const Value& majorOfB, bool isSparse, Call& call);

} // namespace warplens
