#pragma once

#include "core/kernel/frontend/host_code.hpp"

namespace warplens::frontend {

/// Writes the type of a variable among `locals` as C++, without qualifiers. For `auto` it writes a `decltype` over
/// stand-ins for the parts of the variable's value, and returns nothing if the type of one of those is not known.
[[nodiscard]] std::optional<std::string> typeOf(const Local& variable, std::span<const Local> locals,
                                                const TranslationUnit& unit, const HostCode& host);

} // namespace warplens::frontend
