#include "core/lang/lexer.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace warplens {
namespace {

constexpr std::string_view symbols = "()[]{}<>,:;=.+-*/%?@&|!";
constexpr std::string_view nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool isDigit(char character) {
    return character >= '0' && character <= '9';
}

bool isInvisible(char32_t code) {
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xA0 || code == 0xAD ||
           (code >= 0x2000 && code <= 0x200F) || code == 0x202F || code == 0x2060 || code == 0x3000 || code == 0xFEFF;
}

/// What word processors and input methods make of ASCII, turned back.
char32_t plainForm(char32_t code) {
    if (code >= 0xFF01 && code <= 0xFF5E) {
        return code - 0xFEE0;
    }
    return (code >= 0x2010 && code <= 0x2015) || code == 0x2212 ? U'-' : code;
}

class Lexer {
public:
    explicit Lexer(std::string_view source) : m_source(source) {}

    std::vector<Token> run() {
        while (!rest().empty()) {
            if (!skipDebris()) {
                readToken();
            }
        }
        const std::size_t end = m_tokens.empty() ? 0 : m_tokens.back().span.end;
        m_tokens.push_back({.span = {end, end}, .startsLine = true});
        return std::move(m_tokens);
    }

private:
    [[nodiscard]] std::string_view rest() const { return m_source.substr(m_position); }

    [[nodiscard]] Character next() const {
        if (const auto character = firstCharacter(rest())) {
            return *character;
        }
        throw InputError(Span{m_position, m_position + 1}, "the text is not valid UTF-8");
    }

    void skipLine() { m_position = std::min(m_source.find('\n', m_position), m_source.size()); }

    bool skipDebris() {
        if (rest().starts_with("/*")) {
            const std::size_t close = m_source.find("*/", m_position + 2);
            if (close == std::string_view::npos) {
                throw InputError(Span{m_position, m_position + 2}, "this comment is never closed");
            }
            m_position = close + 2;
        } else if (rest().starts_with('#')) {
            skipHashLine();
        } else if (rest().starts_with("//") || (m_startsLine && isFence())) {
            skipLine();
        } else if (const Character character = next(); isInvisible(character.code) || character.code == '`') {
            m_startsLine = m_startsLine || character.code == '\n';
            m_position += character.bytes;
        } else {
            return false;
        }
        return true;
    }

    /// Three backticks and perhaps a language's name, alone on their line.
    [[nodiscard]] bool isFence() const {
        return rest().starts_with("```") &&
               trimmed(rest().substr(3, rest().find('\n') - 3)).find_first_not_of("abcdehinoptuxy+") ==
                   std::string::npos;
    }

    void skipHashLine() {
        const std::size_t begin = m_position;
        const bool isConditional = rest().starts_with("#if") || rest().starts_with("#define");
        skipLine();
        if (isConditional) {
            throw InputError(Span{begin, m_position}, "preprocessor definitions and conditions are not understood",
                             "keep the lines that apply and write constants as `constexpr`");
        }
    }

    void emit(TokenKind kind, std::string_view text, std::size_t bytes, Integer number = {}) {
        m_tokens.push_back({kind, text, {m_position, m_position + bytes}, number, m_startsLine});
        m_position += bytes;
        m_startsLine = false;
    }

    void readToken() {
        const std::string_view text = rest();
        const std::size_t digitsAt = text.starts_with("_-") ? 2 : static_cast<std::size_t>(text.starts_with('_'));
        if (digitsAt < text.size() && isDigit(text[digitsAt])) {
            readNumber(digitsAt);
        } else if (const std::string_view mnemonic = leadingMnemonic(text); !mnemonic.empty()) {
            emit(TokenKind::Mnemonic, mnemonic, mnemonic.size());
        } else if (const std::string_view name = text.substr(0, text.find_first_not_of(nameCharacters));
                   !name.empty()) {
            emit(TokenKind::Name, name, name.size());
        } else if (text.starts_with('"')) {
            readString();
        } else if (text.starts_with("::")) {
            emit(TokenKind::Symbol, "::", 2);
        } else {
            readSymbol();
        }
    }

    void readNumber(std::size_t digitsAt) {
        const std::string_view text = rest().substr(0, rest().find_first_not_of(nameCharacters, digitsAt));
        const Span span{m_position, m_position + text.size()};
        const bool isHex = text.starts_with("0x");
        const std::string digits(text.substr(isHex ? 2 : std::min<std::size_t>(digitsAt, 1)));
        std::int64_t value = 0;
        const auto [stop, error] =
            std::from_chars(digits.c_str(), digits.c_str() + digits.size(), value, isHex ? 16 : 10);
        if (error == std::errc::result_out_of_range || value < -INT64_MAX) {
            throw InputError(span, "this number does not fit in 64 bits");
        }
        // `16b` is a width in CuTe's printed pointers; the other endings are C++'s.
        const std::string ending = lowercase(stop);
        if (error != std::errc() || (ending != "b" && ending.find_first_not_of("ul") != std::string::npos)) {
            throw InputError(span, fmt::format("'{}' is not a number", shortened(text, 40)));
        }
        emit(TokenKind::Number, text, text.size(), digitsAt > 0 ? Integer::fixed(value) : Integer::dynamic(value));
    }

    void readString() {
        const std::string_view text = rest();
        std::size_t end = 1;
        while (end < text.size() && text[end] != '"' && text[end] != '\n') {
            end += text[end] == '\\' ? 2 : 1;
        }
        if (end >= text.size() || text[end] != '"') {
            throw InputError(Span{m_position, m_position + 1}, "this string is never closed");
        }
        emit(TokenKind::String, text.substr(1, end - 1), end + 1);
    }

    void readSymbol() {
        const Character character = next();
        const char32_t plain = plainForm(character.code);
        const std::size_t found = plain < 0x80 ? symbols.find(static_cast<char>(plain)) : std::string_view::npos;
        if (found == std::string_view::npos) {
            throw InputError(Span{m_position, m_position + character.bytes},
                             fmt::format("unexpected character '{}' (U+{:04X})",
                                         printable(rest().substr(0, character.bytes)),
                                         static_cast<unsigned>(character.code)));
        }
        emit(TokenKind::Symbol, symbols.substr(found, 1), character.bytes);
    }

    std::string_view m_source;
    std::size_t m_position = 0;
    bool m_startsLine = true;
    std::vector<Token> m_tokens;
};

} // namespace

std::string_view leadingMnemonic(std::string_view text) {
    // `mma` is also a common name for a variable, as in `mma.get_slice(0)`.
    constexpr auto openings =
        std::to_array<std::string_view>({"mma.sync", "mma.m8", "mma.m16", "mma.sp", "wgmma.mma_async", "tcgen05.",
                                         "ldmatrix.", "stmatrix.", "movmatrix.", "cp.async"});
    if (std::ranges::none_of(openings, [&](std::string_view opening) { return text.starts_with(opening); })) {
        return {};
    }
    return text.substr(0, text.find_first_not_of(std::string(nameCharacters) + ".:"));
}

std::vector<Token> tokenize(std::string_view source) {
    requireSourceSize(source.size());
    return Lexer(source).run();
}

} // namespace warplens
