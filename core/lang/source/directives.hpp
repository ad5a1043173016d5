#pragma once

#include "core/lang/source/lexer.hpp"

#include <optional>
#include <string>
#include <vector>

namespace warplens {

struct Include {
    std::string name;
    bool isQuoted = false;
};

/// Cuts `tokens` into directives and the runs of code between them, and leaves out the End token.
[[nodiscard]] std::vector<TokenSpan> partsOf(TokenSpan tokens);
[[nodiscard]] bool isCode(TokenSpan part);
/// Returns the name of a directive, such as "define". It is empty for code, and for a `#` that starts a comment, as in
/// the Python DSL's logs.
[[nodiscard]] std::string_view directiveOf(TokenSpan part);
/// Returns the header that an `#include` names. Returns nothing for any other part, and for an `#include` of a macro.
[[nodiscard]] std::optional<Include> includeOf(TokenSpan part);

/// Returns true for a header of C, C++, CUDA or a well-known library, which leaves the user's own macros alone.
[[nodiscard]] bool isLibraryHeader(std::string_view header);

} // namespace warplens
