#pragma once

// Finds where the declarations of a namespace or a class begin and end. It goes by brackets alone, because it must also
// work for code that the parser does not understand, and for every branch of an `#if`.

#include "core/kernel/frontend/source_file.hpp"

namespace warplens::frontend {

struct Declaration {
    TokenSpan tokens;
    TokenSpan head;            ///< The tokens before its body, or all of them if it has none.
    TokenSpan body;            ///< The tokens inside the braces of a function or a class.
    std::string scope;         ///< The namespace that it is in, such as "demo::".
    std::string_view function; ///< The function's name, if it declares a function.
    bool isType = false;       ///< True for a class or an enumeration that has a body.

    [[nodiscard]] bool has(std::string_view words) const { return hasAny(head, words); }
    /// The names that it declares. The list may also have names that it does not declare.
    [[nodiscard]] std::vector<std::string_view> names() const;
};

/// Splits tokens into declarations, including those inside namespaces and `extern "C"`.
[[nodiscard]] std::vector<Declaration> declarationsIn(TokenSpan tokens);

/// All tokens of a file except its directives, and thus the code of every branch of an `#if`.
[[nodiscard]] std::vector<Token> allCodeOf(const LexedFile& file);

/// The index of the first token after any `template <…>` at the start of a declaration.
[[nodiscard]] std::size_t afterTemplateHead(TokenSpan tokens);
/// The index of the `<` of the template arguments that end just before `end`. If there are none, it returns `end`.
[[nodiscard]] std::size_t beforeTemplateArguments(TokenSpan tokens, std::size_t end);

} // namespace warplens::frontend
