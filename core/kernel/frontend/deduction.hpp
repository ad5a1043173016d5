#pragma once

#include "core/kernel/frontend/host_code.hpp"

namespace warplens::frontend {

/// The type of a variable among `locals` as C++, without qualifiers. For `auto` it is a `decltype` of stand-ins for the
/// parts of its value, and nothing if the type of one of those is not known.
[[nodiscard]] std::optional<std::string> typeOf(const Local& variable, std::span<const Local> locals,
                                                const TranslationUnit& unit, const HostCode& host);

} // namespace warplens::frontend
