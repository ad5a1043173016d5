#pragma once

#include "core/atoms/catalogue.hpp"
#include "core/functions/function.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace warplens {

/// The value of a name that is neither a variable nor a function: `_`, a tag, an element type, or an atom of the
/// catalogue with the call's template arguments. Nothing if there is no such name.
[[nodiscard]] std::optional<Value> builtinValue(Call& call, const Catalogue& catalogue);

/// The entry's value, with a warning if CuTe has it wrong or if it has taken its example's arguments.
[[nodiscard]] Value valueOfEntry(const CatalogueEntry& entry, Call& call);

/// `Major::K` or `threadIdx.x`, where the tag is the call's argument. Nothing if that is no tag.
[[nodiscard]] std::optional<Value> memberOfTag(Call& call);

[[nodiscard]] std::vector<std::string_view> tagAndTypeNames();
/// Those and the atoms, for suggestions.
[[nodiscard]] std::vector<std::string_view> builtinNames(const Catalogue& catalogue);

} // namespace warplens
