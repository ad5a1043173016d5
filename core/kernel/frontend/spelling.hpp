#pragma once

// Writes the host's values and types as C++ that means the same outside their function.

#include "core/kernel/frontend/host_code.hpp"

namespace warplens::frontend {

/// Writes a number as a literal, and a type as its name. Returns nothing for anything else.
[[nodiscard]] std::optional<std::string> spellingOf(const Term& term);

/// Writes the `<…>` of the tokens `name<…>` without local names. Returns nothing if one of those has no known value.
[[nodiscard]] std::optional<std::string> templateArgumentsAtFileScope(TokenSpan name, const TranslationUnit& unit,
                                                                      HostCode& host);

} // namespace warplens::frontend
