#pragma once

#include "core/lang/library/function.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace warplens {

// Names that are neither variables nor functions: `_`, constants, tags, element types, and the atoms of the catalogue.

[[nodiscard]] bool isBuiltinName(std::string_view name, const Catalogue& catalogue);
/// The value of such a name, with the call's template arguments.
[[nodiscard]] Value builtinValue(Call& call);

/// True for an enumeration such as `Major` or `SmemLayoutAtomKind`.
[[nodiscard]] bool isTagFamily(std::string_view name);
/// `Major::K`. Throws InputError if there is no such member.
[[nodiscard]] Value memberOfTag(const Symbol& tag, std::string_view member);
/// `(Major)0`, as a compiler writes it. Nothing if that is no enumeration's member.
[[nodiscard]] std::optional<Value> enumeratorOf(std::string_view family, std::int64_t number);

/// For a part of CuTe that warplens leaves out, a sentence that says so. Else empty.
[[nodiscard]] std::string_view whyNotModelled(std::string_view name);

[[nodiscard]] std::vector<std::string_view> tagAndTypeNames();
/// Those and the atoms, for suggestions.
[[nodiscard]] std::vector<std::string_view> builtinNames(const Catalogue& catalogue);

} // namespace warplens
