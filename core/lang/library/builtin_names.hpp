#pragma once

#include "core/lang/library/function.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace warplens {

// Names that are neither variables nor functions: `_`, constants, tags, element types, and the atoms of the catalogue.

[[nodiscard]] bool isBuiltinName(std::string_view name, const Catalogue& catalogue);
/// Returns the value of the built-in name that the call names, for the call's template arguments.
[[nodiscard]] Value builtinValue(Call& call);

/// Returns true for an enumeration such as `Major` or `SmemLayoutAtomKind`.
[[nodiscard]] bool isTagFamily(std::string_view name);
/// Returns a member of an enumeration, such as `Major::K`. Throws InputError if there is no such member.
[[nodiscard]] Value memberOfTag(const Symbol& tag, std::string_view member);
/// Returns the enumerator that a compiler writes as `(Major)0`, or nothing if there is no such enumerator.
[[nodiscard]] std::optional<Value> enumeratorOf(std::string_view family, std::int64_t number);

/// Returns a sentence that says so if `name` is a part of CuTe that warplens leaves out, and else an empty string.
[[nodiscard]] std::string_view whyNotModelled(std::string_view name);

[[nodiscard]] std::vector<std::string_view> tagAndTypeNames();
/// Returns the names of the tags, the types and the atoms, for spelling suggestions.
[[nodiscard]] std::vector<std::string_view> builtinNames(const Catalogue& catalogue);

} // namespace warplens
