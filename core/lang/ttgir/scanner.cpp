#include "core/lang/ttgir/scanner.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::ttgir {

std::size_t Scanner::position() {
    while (m_at < m_text.size()) {
        const char next = m_text[m_at];
        if (next == ' ' || next == '\n' || next == '\t' || next == '\r') {
            ++m_at;
        } else if (next == '/' && m_text.substr(m_at).starts_with("//")) {
            m_at = std::min(m_text.find('\n', m_at), m_text.size());
        } else if (next == '\xC2' && m_text.substr(m_at).starts_with("\u00A0")) {
            m_at += 2; // Web pages indent with no-break spaces.
        } else {
            break;
        }
    }
    return m_at;
}

char Scanner::peek() {
    return atEnd() ? '\0' : m_text[m_at];
}

bool Scanner::startsLine() {
    return holds(textOf({m_lastEnd, position()}), "\n");
}

std::string_view Scanner::take(std::size_t length) {
    const std::string_view taken = m_text.substr(position(), length);
    m_at += taken.size();
    m_lastEnd = taken.empty() ? m_lastEnd : m_at;
    return taken;
}

bool Scanner::accept(std::string_view text) {
    return sees(text) && !take(text.size()).empty();
}

void Scanner::expect(std::string_view text) {
    if (!accept(text)) {
        refuse(fmt::format("'{}'", text));
    }
}

std::string_view Scanner::word() {
    const std::string_view rest = m_text.substr(position());
    const bool isValue = rest.starts_with('%');
    const auto belongs = [&](std::size_t at) {
        const char one = rest[at];
        const bool isOfValue = one == '#' || one == '@' || (one == '-' && !rest.substr(at).starts_with("->"));
        return isNameCharacter(one) || one == '.' || one == '$' || (isValue && isOfValue);
    };
    std::size_t length = !rest.empty() && holds("%#!@^", rest.substr(0, 1)) ? 1 : 0;
    while (length < rest.size() && belongs(length)) {
        ++length;
    }
    return take(length);
}

std::int64_t Scanner::number() {
    const std::string_view rest = m_text.substr(position());
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789", rest.starts_with('-') ? 1 : 0));
    const std::optional<std::int64_t> value = parseNumber(digits);
    if (!value) {
        refuse("a number");
    }
    take(digits.size());
    return *value;
}

std::string_view Scanner::token() {
    if (const std::string_view name = word(); !name.empty() || atEnd()) {
        return name;
    }
    const std::string_view rest = m_text.substr(m_at);
    std::size_t length = rest.starts_with("->") ? 2 : firstCharacter(rest).value_or(Character()).bytes;
    if (rest.starts_with('"')) {
        while (length < rest.size() && rest[length] != '"' && rest[length] != '\n') {
            length += rest[length] == '\\' ? 2 : 1;
        }
        length += length < rest.size() && rest[length] == '"' ? 1 : 0;
    }
    return take(length);
}

void Scanner::skipBrackets() {
    std::size_t depth = 0;
    do {
        const char next = peek();
        if (next == '%' && depth > 0 && startsLine()) {
            return;
        }
        depth += next == '<' || next == '(' || next == '[' || next == '{' ? 1 : 0;
        depth -= depth > 0 && (next == '>' || next == ')' || next == ']' || next == '}') ? 1 : 0;
        token();
    } while (depth > 0 && !atEnd());
}

void Scanner::skipLine() {
    if (!startsLine()) {
        take(m_text.find('\n', m_at) - m_at);
    }
}

void Scanner::refuse(const std::string& wanted) {
    const std::size_t begin = position();
    const std::string_view found = token();
    throw InputError(since(begin), fmt::format("expected {}, found {}", wanted,
                                               found.empty() ? "the end" : "'" + shortened(found, 40) + "'"));
}

} // namespace warplens::ttgir
