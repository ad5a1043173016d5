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

/// `tokens`, less their End, cut into directives and the runs of code between them.
[[nodiscard]] std::vector<TokenSpan> partsOf(TokenSpan tokens);
[[nodiscard]] bool isCode(TokenSpan part);
/// "define" for a `#define`. Empty for code, and for a `#` that starts a comment, as it does in the Python DSL's logs.
[[nodiscard]] std::string_view directiveOf(TokenSpan part);
/// Nothing for any other part, and for an `#include` of a macro.
[[nodiscard]] std::optional<Include> includeOf(TokenSpan part);

} // namespace warplens
