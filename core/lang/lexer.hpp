#pragma once

#include "core/base/diagnostic.hpp"
#include "core/layout/integer.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace warplens {

enum class TokenKind : std::uint8_t {
    Number,   ///< `8`, `_8`, `_-8`, `0x10`, `8u`
    Name,     ///< An identifier, or `_` alone.
    Mnemonic, ///< `mma.sync.aligned.m16n8k8…`
    String,   ///< Its text is what stands between the quotes.
    Symbol,   ///< One punctuation mark, or `::`.
    End,
};

struct Token {
    TokenKind kind = TokenKind::End;
    std::string_view text; ///< Typographic dashes and full-width marks appear as their ASCII forms.
    Span span;
    Integer number; ///< Static if written with an underscore, else dynamic.
    bool startsLine = false;
};

/// Splits `source` into tokens that view it, the last being TokenKind::End.
/// Comments, code fences and invisible characters are dropped.
[[nodiscard]] std::vector<Token> tokenize(std::string_view source);

/// The PTX instruction name that `text` starts with; empty if there is none.
[[nodiscard]] std::string_view leadingMnemonic(std::string_view text);

} // namespace warplens
