#pragma once

#include "core/kernel/ptx/module.hpp"

namespace warplens::ptx {

/// PTX as words, strings and single marks. A word includes its dots, as in `ld.shared::cta.f32` and `%tid.x`.
class Tokens {
public:
    explicit Tokens(std::string_view text) : m_text(text) { advance(); }

    /// Empty at the end.
    [[nodiscard]] std::string_view peek() const { return m_next; }
    /// Throws InputError at the end.
    std::string_view take();
    bool accept(std::string_view token);
    void expect(std::string_view token);
    [[nodiscard]] std::int64_t takeInteger();
    void skipPast(std::string_view token);
    /// Goes back, or on, to a place in the text.
    void resumeAt(std::size_t position);
    /// Of a directive that has no semicolon.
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

/// Nothing unless `word` starts with a digit.
[[nodiscard]] std::optional<Term> constantOf(std::string_view word, bool isNegative);

} // namespace warplens::ptx
