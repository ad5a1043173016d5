#pragma once

// The host's values and types as C++ that means the same outside their function.

#include "core/kernel/frontend/host_code.hpp"

namespace warplens::frontend {

/// A literal for a number, and the name of a type. Nothing for anything else.
[[nodiscard]] std::optional<std::string> spellingOf(const Term& term);

/// `<…>` of the tokens `name<…>`. Nothing if a local name in them has no known value.
[[nodiscard]] std::optional<std::string> templateArgumentsAtFileScope(TokenSpan name, const TranslationUnit& unit,
                                                                      HostCode& host);

} // namespace warplens::frontend
