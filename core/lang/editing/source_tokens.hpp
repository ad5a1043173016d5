#pragma once

#include "core/lang/source/lexer.hpp"

#include <optional>

namespace warplens {

/// The tokens of a source as the user wrote it, for finding the text that an edit should replace.
class SourceTokens {
public:
    /// A run of tokens, from `first` up to but not including `end`.
    struct Range {
        std::size_t first = 0;
        std::size_t end = 0;

        [[nodiscard]] std::size_t size() const { return end - first; }
    };

    /// `source` must outlive this.
    SourceTokens(std::string_view source, Language language);
    SourceTokens(const SourceTokens&) = delete;
    SourceTokens& operator=(const SourceTokens&) = delete;

    [[nodiscard]] const Token& operator[](std::size_t index) const { return m_tokens[index]; }
    /// The index of the token that holds the byte at `offset`, or of the first one after it.
    [[nodiscard]] std::size_t indexAt(std::size_t offset) const;
    /// Both take a range that is not empty.
    [[nodiscard]] Span spanOf(Range range) const;
    [[nodiscard]] std::string_view textOf(Range range) const;

    /// The value that a statement gives the name at the index `name`. It is empty if there is none.
    [[nodiscard]] Range initializerOf(std::size_t name) const;
    /// The arguments inside the `(` or `<` at the index `open`. There are none if it is not closed.
    [[nodiscard]] std::vector<Range> argumentsAt(std::size_t open) const;

private:
    std::string_view m_source;
    Language m_language;
    CleanText m_text;
    std::vector<Token> m_tokens;
};

} // namespace warplens
