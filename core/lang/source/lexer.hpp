#pragma once

#include "core/cute/layout/integer.hpp"
#include "core/lang/source/clean_text.hpp"
#include "core/lang/source/dialect.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace warplens {

enum class TokenKind : std::uint8_t {
    Number,   ///< `8`, `_8`, `_-8`, `0x10`, `8u`
    Real,     ///< `0.5f`, `1e-3`
    Name,     ///< An identifier, or `_` alone.
    Mnemonic, ///< `mma.sync.aligned.m16n8k8…`
    String,   ///< Its text is what stands between the quotes.
    Format,   ///< The same for an f-string.
    Symbol,   ///< A mark or an operator. Each `>` stands alone, since it may close template arguments.
    Invalid,  ///< Anything else. It is an error only if a parser needs it.
    End,
};

struct Token {
    TokenKind kind = TokenKind::End;
    std::string_view text;
    Span span;
    Integer number;           ///< Static if written with an underscore, else dynamic.
    std::uint32_t indent = 0; ///< Of its line.
    bool startsLine = false;
    bool isSpaced = false;        ///< Something stands between it and the token before.
    std::uint16_t assumption = 0; ///< As in Statement.
    char quote = '"';             ///< Of a string.

    [[nodiscard]] bool is(std::string_view word) const {
        return text == word && (kind == TokenKind::Symbol || kind == TokenKind::Name);
    }
};

using TokenSpan = std::span<const Token>;

/// Splits `part` of `text` into tokens that view it, the last being TokenKind::End. Comments are dropped.
[[nodiscard]] std::vector<Token> tokenize(const CleanText& text, std::string_view part, Language language);

void makeBareIntegersStatic(std::span<Token> tokens);

/// What is wrong with an invalid token.
[[nodiscard]] std::string faultOf(const Token& token);

/// The PTX instruction name that `text` starts with; empty if there is none.
[[nodiscard]] std::string_view leadingMnemonic(std::string_view text);

} // namespace warplens
