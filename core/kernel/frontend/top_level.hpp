#pragma once

// Where the declarations of a namespace or a class begin and end. This goes by brackets alone, since it must also hold
// for code that the parser does not understand, and for every branch of an `#if`.

#include "core/kernel/frontend/source_file.hpp"

namespace warplens::frontend {

struct Declaration {
    TokenSpan tokens;
    TokenSpan head;            ///< Up to its body or its end.
    TokenSpan body;            ///< Inside the braces of a function or a class.
    std::string scope;         ///< "demo::" in that namespace.
    std::string_view function; ///< Its name, if it is one.
    bool isType = false;       ///< A class or an enumeration with a body.

    [[nodiscard]] bool has(std::string_view words) const { return hasAny(head, words); }
    /// The names that it declares, and perhaps some more.
    [[nodiscard]] std::vector<std::string_view> names() const;
};

/// Those inside namespaces and `extern "C"` too.
[[nodiscard]] std::vector<Declaration> declarationsIn(TokenSpan tokens);

/// All of a file but its directives, and so every branch of an `#if`.
[[nodiscard]] std::vector<Token> allCodeOf(const LexedFile& file);

/// Where a declaration goes on after any `template <…>`.
[[nodiscard]] std::size_t afterTemplateHead(TokenSpan tokens);
/// The place of the `<` of the template arguments that end before `end`; or `end`, if there are none.
[[nodiscard]] std::size_t beforeTemplateArguments(TokenSpan tokens, std::size_t end);

} // namespace warplens::frontend
