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
    Number,   ///< An integer, such as `8`, `_8`, `_-8`, `0x10` or `8u`.
    Real,     ///< A floating-point number, such as `0.5f` or `1e-3`.
    Name,     ///< An identifier, or `_` alone.
    Mnemonic, ///< A PTX instruction, such as `mma.sync.aligned.m16n8k8…`.
    String,   ///< A string. The token's text is what stands between the quotes.
    Format,   ///< A Python f-string. The token's text is what stands between the quotes.
    Symbol,   ///< A mark or an operator. Each `>` stands alone, since it may close template arguments.
    Invalid,  ///< Anything else. It is an error only if a parser needs it.
    End,
};

struct Token {
    TokenKind kind = TokenKind::End;
    std::string_view text;
    Span span;
    /// The value of a Number, which is static if it is written with an underscore and dynamic otherwise.
    Integer number;
    std::uint32_t indent = 0; ///< The indentation of the token's line.
    bool startsLine = false;
    bool isSpaced = false; ///< White space or a comment stands between this token and the one before.
    /// The index in Program::assumptions of the `#if` that the token depends on, or 0.
    std::uint16_t assumption = 0;
    char quote = '"'; ///< Of a string.

    [[nodiscard]] bool is(std::string_view word) const {
        // Most words differ in their first letter, which spares a call of memcmp.
        return text.size() == word.size() && !word.empty() && text.front() == word.front() &&
               (kind == TokenKind::Symbol || kind == TokenKind::Name) && (word.size() == 1 || text == word);
    }
};

using TokenSpan = std::span<const Token>;

/// Splits `part` of `text` into tokens that view it, the last being TokenKind::End. Comments are dropped.
[[nodiscard]] std::vector<Token> tokenize(const CleanText& text, std::string_view part, Language language);

void makeBareIntegersStatic(std::span<Token> tokens);

/// Returns a message that says what is wrong with an invalid token.
[[nodiscard]] std::string faultOf(const Token& token);

/// Returns the PTX instruction name that `text` starts with, or an empty string.
[[nodiscard]] std::string_view leadingMnemonic(std::string_view text);

} // namespace warplens
