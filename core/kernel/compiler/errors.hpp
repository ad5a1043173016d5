#pragma once

// Turns a compiler's log into errors that point at the user's source.

#include "core/base/diagnostic.hpp"

namespace warplens::compiler {

/// The line of a compiler's log that has its first error. Empty if there is none.
[[nodiscard]] std::string_view firstErrorIn(std::string_view log);

/// The first error of a failed compilation of `kernel`, with the others as its further ones.
[[nodiscard]] Diagnostic errorsOf(std::string_view log, std::string_view kernel, std::string_view source);

} // namespace warplens::compiler
