#pragma once

#include "core/base/words.hpp"
#include "core/lang/source/lexer.hpp"

#include <algorithm>
#include <span>
#include <string_view>

namespace warplens {

/// A parser's cursor over tokens that end with TokenKind::End. It stays on that one once there.
class TokenStream {
public:
    explicit TokenStream(std::span<const Token> tokens);

    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const { return m_tokens[indexOf(ahead)]; }
    const Token& take();
    void skip(std::size_t count) { m_next = indexOf(count); }
    void skipLine();
    /// Takes an opening bracket, everything inside it and its closing bracket.
    void skipBrackets() { skip(afterBrackets(0).value_or(1)); }

    [[nodiscard]] bool atEnd() const { return peek().kind == TokenKind::End; }
    /// Returns true if the token at `ahead` is the symbol or name `text`.
    [[nodiscard]] bool sees(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).is(text); }
    [[nodiscard]] bool seesAny(const WordList& words, std::size_t ahead = 0) const {
        const Token& token = peek(ahead);
        return (token.kind == TokenKind::Symbol || token.kind == TokenKind::Name) && words.contains(token.text);
    }
    [[nodiscard]] bool sees(TokenKind kind, std::size_t ahead = 0) const { return peek(ahead).kind == kind; }
    /// Returns true if a token that has been taken is `text`. The last one taken is 1 behind.
    [[nodiscard]] bool saw(std::string_view text, std::size_t behind) const;
    [[nodiscard]] bool sawAny(const WordList& words) const;
    /// Returns how far ahead the token after the closing bracket of the `(`, `[` or `{` at `ahead` is. Returns nothing
    /// if it is never closed.
    [[nodiscard]] std::optional<std::size_t> afterBrackets(std::size_t ahead) const;

    bool accept(std::string_view text);
    /// Takes `text`, or throws an error that says it was expected `purpose`.
    void expect(std::string_view text, std::string_view purpose);
    const Token& expect(TokenKind kind, std::string_view what);
    /// Throws "expected `what`, found …" at the next token.
    [[noreturn]] void fail(std::string_view what) const;

    [[nodiscard]] std::size_t position() const { return m_next; }
    void rewind(std::size_t position) { m_next = position; }
    /// Returns the span from `begin` to the end of the last token taken.
    [[nodiscard]] Span spanFrom(std::size_t begin) const;
    /// Returns the first assumption that a token between those positions rests on.
    [[nodiscard]] std::uint16_t assumptionIn(std::size_t position, std::size_t end) const;

    /// Throws LimitError once there are too many statements, or too many that were not understood.
    void countStatement(bool isUnderstood);

private:
    friend class Nesting;

    [[nodiscard]] std::size_t indexOf(std::size_t ahead) const { return std::min(m_next + ahead, m_tokens.size() - 1); }

    std::span<const Token> m_tokens;
    /// The position of the closing bracket for each opening bracket, or 0 if it has none.
    std::vector<std::uint32_t> m_partners;
    std::size_t m_next = 0;
    int m_depth = 0;
    int m_statements = 0;
    int m_brokenStatements = 0;
};

/// Counts the levels that one rule adds to the tree, so that no later walk over it can overflow the stack.
class Nesting {
public:
    explicit Nesting(TokenStream& tokens) : m_tokens(tokens), m_outer(tokens.m_depth) {}
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { m_tokens.m_depth = m_outer; }

    void deepen();

private:
    TokenStream& m_tokens;
    int m_outer;
};

} // namespace warplens
