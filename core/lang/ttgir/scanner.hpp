#pragma once

#include "core/base/diagnostic.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace warplens::ttgir {

/// A place in MLIR text. Every method first passes over white space and comments.
class Scanner {
public:
    /// Scans `part` of `text`. Positions count from the start of `text`.
    Scanner(std::string_view text, Span part)
        : m_text(text.substr(0, part.end)), m_at(part.begin), m_lastEnd(part.begin) {}

    /// The next character, or 0 at the end.
    [[nodiscard]] char peek();
    [[nodiscard]] bool atEnd() { return position() == m_text.size(); }
    [[nodiscard]] bool sees(std::string_view text) { return m_text.substr(position()).starts_with(text); }
    /// Where the next token starts.
    [[nodiscard]] std::size_t position();
    /// From `begin` to the end of the last token that was taken.
    [[nodiscard]] Span since(std::size_t begin) const { return {begin, std::max(begin, m_lastEnd)}; }
    [[nodiscard]] std::string_view textOf(Span span) const { return m_text.substr(span.begin, span.end - span.begin); }
    /// True if the next token is on a later line than the last.
    [[nodiscard]] bool startsLine();

    bool accept(std::string_view text);
    /// Throws InputError unless `text` comes next.
    void expect(std::string_view text);
    /// Takes a name with its sigil, such as `%acc#1`, `#blocked` or `ttg.local_load`. It is empty if none comes next.
    std::string_view word();
    /// Throws InputError unless a whole number comes next.
    std::int64_t number();
    /// Takes a word, a string, `->`, or one character.
    std::string_view token();
    /// Takes the bracket that comes next, and all up to the one that closes it. One that is not closed ends at the next
    /// line that sets a value.
    void skipBrackets();
    /// Takes the rest of the line.
    void skipLine();

    [[noreturn]] void refuse(const std::string& wanted);

private:
    std::string_view take(std::size_t length);

    std::string_view m_text;
    std::size_t m_at;
    std::size_t m_lastEnd;
};

} // namespace warplens::ttgir
