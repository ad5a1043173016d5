#pragma once

#include "core/kernel/ptx/module.hpp"

namespace warplens::ptx {

/// Splits PTX into words, strings and punctuation. A word includes its dots, as in `ld.shared::cta.f32` and `%tid.x`.
class Tokens {
public:
    explicit Tokens(std::string_view text) : m_text(text) { advance(); }

    /// The next token, which is empty at the end of the text.
    [[nodiscard]] std::string_view peek() const { return m_next; }
    /// Consumes the next token and returns it. Throws InputError at the end of the text.
    std::string_view take();
    bool accept(std::string_view token);
    void expect(std::string_view token);
    [[nodiscard]] std::int64_t takeInteger();
    void skipPast(std::string_view token);
    /// Continues reading from a position in the text, which may be before or after the current one.
    void resumeAt(std::size_t position);
    /// True if the next token is on the same line as the last. That tells where a directive without a semicolon ends.
    [[nodiscard]] bool isOnSameLine() const;

    [[nodiscard]] std::size_t position() const { return m_end - m_next.size(); }
    /// Where the last token that was taken ends.
    [[nodiscard]] std::size_t takenEnd() const { return m_takenEnd; }

    [[noreturn]] void fail(std::string_view what) const;

private:
    void advance();

    std::string_view m_text;
    std::string_view m_next;
    std::size_t m_end = 0;
    std::size_t m_takenEnd = 0;
};

/// Parses a numeric constant. Returns nothing unless `word` starts with a digit.
[[nodiscard]] std::optional<Term> constantOf(std::string_view word, bool isNegative);

} // namespace warplens::ptx
