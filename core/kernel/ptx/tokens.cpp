#include "core/kernel/ptx/tokens.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>

namespace warplens::ptx {
namespace {

bool isInWord(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
           std::string_view("_$%.").find(character) != std::string_view::npos;
}

bool startsWithDigit(std::string_view word) {
    return !word.empty() && word.front() >= '0' && word.front() <= '9';
}

bool isDecimalFraction(std::string_view word) {
    return startsWithDigit(word) && word.find_first_not_of("0123456789.eE+-") == std::string_view::npos &&
           word.find_first_of(".eE") != std::string_view::npos;
}

std::size_t skipSpace(std::string_view text, std::size_t at) {
    while (at < text.size()) {
        const std::string_view rest = text.substr(at);
        if (std::isspace(static_cast<unsigned char>(rest.front())) != 0) {
            ++at;
        } else if (rest.starts_with("//")) {
            at += std::min(rest.find('\n'), rest.size());
        } else if (rest.starts_with("/*")) {
            at += std::min(rest.find("*/"), rest.size() - 2) + 2;
        } else {
            break;
        }
    }
    return at;
}

std::size_t lengthOfToken(std::string_view rest) {
    if (rest.starts_with('"')) {
        return std::min(rest.find('"', 1), rest.size() - 1) + 1;
    }
    std::size_t length = 0;
    while (length < rest.size()) {
        const std::string_view sofar = rest.substr(0, length);
        const bool isSign = rest[length] == '-' || rest[length] == '+';
        if (length > 0 && rest.substr(length).starts_with("::")) {
            length += 2;
        } else if (isInWord(rest[length]) || (isSign && isDecimalFraction(sofar) && (sofar.back() | ' ') == 'e')) {
            ++length;
        } else {
            break;
        }
    }
    return std::min(std::max<std::size_t>(length, 1), rest.size());
}

Bits digitsOf(std::string_view digits, int base) {
    Bits number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    return number;
}

} // namespace

void Tokens::advance() {
    m_takenEnd = m_end;
    const std::size_t begin = skipSpace(m_text, m_end);
    m_next = m_text.substr(begin, lengthOfToken(m_text.substr(begin)));
    m_end = begin + m_next.size();
}

std::string_view Tokens::take() {
    const std::string_view token = m_next;
    if (token.empty()) {
        fail("the text ends too soon");
    }
    advance();
    return token;
}

bool Tokens::accept(std::string_view token) {
    const bool isNext = m_next == token;
    if (isNext) {
        advance();
    }
    return isNext;
}

void Tokens::expect(std::string_view token) {
    if (!accept(token)) {
        fail(fmt::format("'{}' is missing", token));
    }
}

std::int64_t Tokens::takeInteger() {
    const bool isNegative = accept("-");
    const std::optional<Term> constant = constantOf(m_next, isNegative);
    if (!constant) {
        fail("a number is missing");
    }
    advance();
    return static_cast<std::int64_t>(constant->value);
}

void Tokens::skipPast(std::string_view token) {
    while (take() != token) {
    }
}

void Tokens::resumeAt(std::size_t position) {
    m_end = position;
    advance();
}

bool Tokens::isOnSameLine() const {
    return !m_next.empty() && m_text.substr(m_takenEnd, position() - m_takenEnd).find('\n') == std::string_view::npos;
}

void Tokens::fail(std::string_view what) const {
    const std::size_t lineStart = m_text.rfind('\n', m_takenEnd - 1) + 1;
    const std::string_view line = m_text.substr(lineStart, m_text.find('\n', lineStart) - lineStart);
    throw InputError(fmt::format("the PTX cannot be read: {} in '{}'", what, shortened(trimmed(line), 100)));
}

std::optional<Term> constantOf(std::string_view word, bool isNegative) {
    if (!startsWithDigit(word)) {
        return std::nullopt;
    }
    const Bits sign = isNegative ? 1 : 0;
    const char form = word.size() > 2 && word[0] == '0' ? static_cast<char>(word[1] | ' ') : ' ';
    if (form == 'f') {
        return Term{.kind = Term::Kind::Float32, .value = digitsOf(word.substr(2), 16) ^ sign << 31};
    }
    if (form == 'd') {
        return Term{.kind = Term::Kind::Float64, .value = digitsOf(word.substr(2), 16) ^ sign << 63};
    }
    if (isDecimalFraction(word)) {
        double number = 0;
        std::from_chars(word.data(), word.data() + word.size(), number);
        return Term{.kind = Term::Kind::Float64, .value = std::bit_cast<Bits>(number) ^ sign << 63};
    }
    Bits number = digitsOf(word, word[0] == '0' ? 8 : 10);
    if (form == 'x' || form == 'b') {
        number = digitsOf(word.substr(2), form == 'x' ? 16 : 2);
    }
    return Term{.kind = Term::Kind::Integer, .value = isNegative ? 0 - number : number};
}

} // namespace warplens::ptx
