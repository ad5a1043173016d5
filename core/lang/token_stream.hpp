#pragma once

#include "core/lang/lexer.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// A parser's cursor over the tokens of one source. It stays on the End token once there.
class TokenStream {
public:
    explicit TokenStream(std::string_view source) : m_tokens(tokenize(source)) {}

    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
    const Token& take();

    [[nodiscard]] bool atEnd() const { return peek().kind == TokenKind::End; }
    /// True if that token is the symbol or name `text`.
    [[nodiscard]] bool sees(std::string_view text, std::size_t ahead = 0) const;
    /// The same for a token that has been taken; 1 is the last.
    [[nodiscard]] bool saw(std::string_view text, std::size_t behind) const;
    bool accept(std::string_view text);
    /// Takes `text`, or throws an error that says it was expected `purpose`.
    void expect(std::string_view text, std::string_view purpose);
    const Token& expect(TokenKind kind, std::string_view what);

    void skipLine();

    /// From `begin` to the end of the last token taken.
    [[nodiscard]] Span spanFrom(std::size_t begin) const;

    /// Throws "expected `what`, found …" at the next token.
    [[noreturn]] void fail(std::string_view what) const;

private:
    std::vector<Token> m_tokens;
    std::size_t m_next = 0;
};

} // namespace warplens
