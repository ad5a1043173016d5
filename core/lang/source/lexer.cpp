#include "core/lang/source/lexer.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace warplens {
namespace {

std::size_t wordEnd(std::string_view text, std::size_t from) {
    while (from < text.size() && isNameCharacter(text[from])) {
        ++from;
    }
    return from;
}

struct Literal {
    std::int64_t value = 0;
    bool isValid = false;
    bool isTooLarge = false;
};

Literal readInteger(std::string_view text, Language language) {
    std::string digits = lowercase(text.substr(text.starts_with('_') ? 1 : 0));
    std::erase(digits, language == Language::Python ? '_' : '\'');
    int base = 10;
    if (digits.size() > 2 && digits[0] == '0' && holds("xbo", digits.substr(1, 1))) {
        base = std::array{16, 2, 8}[std::string_view("xbo").find(digits[1])];
        digits.erase(0, 2);
    } else if (language == Language::Cpp && text.starts_with('0')) {
        base = 8;
    }
    Literal literal;
    const auto [stop, error] = std::from_chars(digits.c_str(), digits.c_str() + digits.size(), literal.value, base);
    literal.isTooLarge = error == std::errc::result_out_of_range || literal.value < -INT64_MAX;
    // `16b` is a width in CuTe's printed pointers; the other endings are C++'s.
    const std::string_view ending = stop;
    literal.isValid = error == std::errc() && !literal.isTooLarge &&
                      (ending == "b" || ending.find_first_not_of("ul") == std::string_view::npos);
    return literal;
}

/// Returns the length of the real number that `text` starts with, or 0.
std::size_t realLength(std::string_view text) {
    const std::size_t whole = std::min(text.find_first_not_of("0123456789"), text.size());
    if (whole == text.size() || !holds(".eE", text.substr(whole, 1)) || text.substr(whole).starts_with("..")) {
        return 0;
    }
    double value = 0;
    const auto length =
        static_cast<std::size_t>(std::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data());
    const std::size_t end = wordEnd(text, length);
    return length > whole && (end == length || isAmong(text.substr(length, end - length), "f F l L")) ? end : 0;
}

class Lexer {
public:
    Lexer(const CleanText& text, std::string_view part, Language language)
        : m_text(text), m_rest(part), m_language(language) {}

    std::vector<Token> run() {
        m_tokens.reserve(m_rest.size() / 3);
        while (!m_rest.empty()) {
            if (!skipBlank()) {
                readToken();
            }
        }
        const std::size_t end = m_tokens.empty() ? m_text.spanOf(m_rest).end : m_tokens.back().span.end;
        m_tokens.push_back({.span = {end, end}, .startsLine = true});
        return std::move(m_tokens);
    }

private:
    [[nodiscard]] bool isPython() const { return m_language == Language::Python; }

    void skip(std::size_t bytes) {
        m_rest.remove_prefix(std::min(bytes, m_rest.size()));
        m_isSpaced = true;
    }

    bool skipBlank() {
        const char first = m_rest.front();
        if (first == '\n') {
            m_startsLine = true;
            m_indent = 0;
            skip(1);
        } else if (first == ' ' || first == '`' || (first >= '\t' && first <= '\r')) {
            const std::uint32_t width = first == '\t' ? 8 - m_indent % 8 : 1;
            m_indent += m_startsLine ? width : 0;
            skip(1);
        } else if (isPython() ? first == '#' : first == '/' && m_rest.starts_with("//")) {
            skip(m_rest.find('\n'));
        } else if (first == '\\' &&
                   m_rest.substr(std::min(m_rest.find_first_not_of(" \t", 1), m_rest.size())).starts_with('\n')) {
            skip(m_rest.find('\n') + 1);
        } else if (first == '/' && !isPython() && m_rest.starts_with("/*")) {
            const std::size_t close = m_rest.find("*/", 2);
            close == std::string_view::npos ? giveUp(2) : skip(close + 2);
        } else {
            return false;
        }
        return true;
    }

    /// Makes an Invalid token of a comment or a string that is never closed.
    void giveUp(std::size_t opening) {
        emit(TokenKind::Invalid, opening);
        skip(std::string_view::npos);
    }

    Token& emit(TokenKind kind, std::size_t bytes, Integer number = {}) {
        const std::string_view text = m_rest.substr(0, bytes);
        m_tokens.push_back({kind, text, m_text.spanOf(text), number, m_indent, m_startsLine, m_isSpaced});
        m_rest.remove_prefix(text.size());
        m_startsLine = false;
        m_isSpaced = false;
        return m_tokens.back();
    }

    void readToken() {
        const char first = m_rest.front();
        const std::size_t end = wordEnd(m_rest, 0);
        const std::string_view word =
            m_rest.substr(0, first == '_' && m_rest.starts_with("_-") ? wordEnd(m_rest, 2) : end);
        if (isDigit(first) || (first == '.' && m_rest.size() > 1 && isDigit(m_rest[1]))) {
            readNumber();
        } else if (first == '_' && isDigit(word.back()) &&
                   word.find_first_not_of("-0123456789", 1) == std::string_view::npos) {
            emitInteger(word);
        } else if (first == '"' || first == '\'') {
            readString(0);
        } else if (!word.empty()) {
            readWord(m_rest.substr(0, end));
        } else {
            readSymbol();
        }
    }

    void readWord(std::string_view word) {
        const std::string_view next = m_rest.substr(word.size(), 1);
        if ((next == "\"" || next == "'") && isPython() && isAmong(lowercase(word), "f r b u fr rf")) {
            readString(word.size());
        } else if (next == "\"" && !isPython() && isAmong(word, "R LR uR UR u8R")) {
            readRawString(word.size() + 1);
        } else if (const std::string_view mnemonic = next == "." && !isPython() ? leadingMnemonic(m_rest) : "";
                   !mnemonic.empty()) {
            emit(TokenKind::Mnemonic, mnemonic.size());
        } else {
            // An option may name one of several values of a name, as in `tile#1`.
            const bool isNumbered =
                m_text.isOption() && next == "#" && word.size() + 1 < m_rest.size() && isDigit(m_rest[word.size() + 1]);
            emit(TokenKind::Name, isNumbered ? wordEnd(m_rest, word.size() + 1) : word.size());
        }
    }

    void readNumber() {
        if (const std::size_t length = realLength(m_rest); length > 0) {
            emit(TokenKind::Real, length);
            return;
        }
        std::size_t end = wordEnd(m_rest, 1);
        while (!isPython() && end + 1 < m_rest.size() && m_rest[end] == '\'' && isNameCharacter(m_rest[end + 1])) {
            end = wordEnd(m_rest, end + 1);
        }
        emitInteger(m_rest.substr(0, end));
    }

    void emitInteger(std::string_view word) {
        const Literal literal = readInteger(word, m_language);
        emit(literal.isValid ? TokenKind::Number : TokenKind::Invalid, word.size(),
             word.starts_with('_') ? Integer::fixed(literal.value) : Integer::dynamic(literal.value));
    }

    void readRawString(std::size_t opening) {
        constexpr std::size_t maxDelimiterLength = 16;
        const std::string_view text = m_rest.substr(opening);
        const std::size_t open = text.substr(0, maxDelimiterLength + 1).find('(');
        const std::size_t close =
            open == std::string_view::npos ? open : text.find(fmt::format("){}\"", text.substr(0, open)), open);
        if (close == std::string_view::npos) {
            giveUp(opening);
        } else {
            emit(TokenKind::String, opening + close + open + 2).text = text.substr(open + 1, close - open - 1);
        }
    }

    void readString(std::size_t prefix) {
        const std::string_view text = m_rest.substr(prefix);
        const bool isLong = text.starts_with(R"(""")") || text.starts_with("'''");
        const std::string_view quote = text.substr(0, isLong ? 3 : 1);
        // In C++ an apostrophe opens one character. Elsewhere it is prose.
        const std::size_t maxCharacterBytes = text.starts_with("'\\") ? 12 : 4;
        const std::size_t limit =
            std::min(quote == "'" && !isPython() ? maxCharacterBytes : std::string_view::npos, text.size());
        std::size_t end = quote.size();
        while (end < limit && !text.substr(end).starts_with(quote) && (isLong || text[end] != '\n')) {
            end += text[end] == '\\' ? 2 : 1;
        }
        if (end >= limit || text[end] == '\n') {
            isLong ? giveUp(prefix + 3) : static_cast<void>(emit(TokenKind::Invalid, prefix + 1));
            return;
        }
        const bool isFormat = holds(lowercase(m_rest.substr(0, prefix)), "f");
        Token& token = emit(isFormat ? TokenKind::Format : TokenKind::String, prefix + end + quote.size());
        token.text = text.substr(quote.size(), end - quote.size());
        token.quote = quote.front();
    }

    void readSymbol() {
        constexpr std::string_view single = "(),.=;:<>[]{}+-*/%?@&|!^~#";
        constexpr WordList shared = "== != <= << += -= *= /= %= &= |= ^= -> ... <<=";
        constexpr WordList ofPython = "** // //= **=";
        constexpr WordList ofCpp = ":: && || ++ -- ## <<<";
        if (std::ranges::find(single, m_rest.front()) == single.end()) {
            emit(TokenKind::Invalid, firstCharacter(m_rest).value_or(Character{}).bytes);
            return;
        }
        std::size_t length = std::min<std::size_t>(m_rest.size(), 3);
        while (length > 1 && !shared.contains(m_rest.substr(0, length)) &&
               !(isPython() ? ofPython : ofCpp).contains(m_rest.substr(0, length))) {
            --length;
        }
        emit(TokenKind::Symbol, length);
    }

    const CleanText& m_text;
    std::string_view m_rest;
    Language m_language;
    std::uint32_t m_indent = 0;
    bool m_startsLine = true;
    bool m_isSpaced = false;
    std::vector<Token> m_tokens;
};

} // namespace

std::string_view leadingMnemonic(std::string_view text) {
    // `mma` is also a common name for a variable, as in `mma.get_slice(0)`.
    constexpr auto openings = std::to_array<std::string_view>(
        {"mma.sync", "mma.m8", "mma.m16", "mma.sp", "wgmma.mma_async", "tcgen05.mma", "tcgen05.ld", "tcgen05.st",
         "tcgen05.cp", "ldmatrix.", "stmatrix.", "movmatrix.", "cp.async"});
    if (std::ranges::none_of(openings, [&](std::string_view opening) { return text.starts_with(opening); })) {
        return {};
    }
    const auto isPart = [](char character) {
        return isNameCharacter(character) || character == '.' || character == ':';
    };
    return {text.begin(), std::ranges::find_if_not(text, isPart)};
}

void makeBareIntegersStatic(std::span<Token> tokens) {
    for (Token& token : tokens) {
        token.number = Integer::fixed(token.number.number());
    }
}

std::string faultOf(const Token& token) {
    if (token.text == "/*" || token.text.ends_with('"') || token.text.ends_with('\'')) {
        return fmt::format("this {} is never closed", token.text == "/*" ? "comment" : "string");
    }
    if (isNameCharacter(token.text.front())) {
        return readInteger(token.text, Language::Cpp).isTooLarge
                   ? "this number overflows: it does not fit in 64 bits"
                   : fmt::format("'{}' is not a number", shortened(token.text, 40));
    }
    return fmt::format("unexpected character '{}' (U+{:04X})", printable(token.text),
                       static_cast<unsigned>(firstCharacter(token.text).value_or(Character{}).code));
}

std::vector<Token> tokenize(const CleanText& text, std::string_view part, Language language) {
    return Lexer(text, part, language).run();
}

} // namespace warplens
