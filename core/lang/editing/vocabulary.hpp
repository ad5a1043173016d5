#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/lang/source/dialect.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

enum class WordKind : std::uint8_t { Comment, String, Number, Keyword, Function, Type, Atom, Variable };

struct Highlight {
    Span span;
    WordKind kind;

    bool operator==(const Highlight&) const = default;
};

struct Completion {
    std::string word;
    std::string detail; ///< A function's parameters, or an atom's instruction.
};

struct Completions {
    Span replaced;
    std::vector<Completion> choices;
};

/// Highlights and completes the language for an editor. Unlike the lexer it takes any text, however broken.
class Vocabulary {
public:
    explicit Vocabulary(const Catalogue& catalogue);

    /// Returns the highlights of `text`. `isInComment` carries an open `/*` or docstring from one line to the next.
    [[nodiscard]] std::vector<Highlight> highlight(std::string_view text, Language language, bool& isInComment) const;

    /// Completes the word that ends at `caret`. Words that start with it, in any case, come before those that only
    /// contain it, and names that the source has before the caret come first. There are no completions in a comment or
    /// a string.
    [[nodiscard]] Completions complete(std::string_view source, std::size_t caret,
                                       Language language = Language::Cpp) const;

private:
    struct Word {
        std::string_view text;
        WordKind kind;
        std::string_view detail;
    };

    [[nodiscard]] WordKind kindOf(std::string_view word) const;

    std::vector<Word> m_words; ///< All known words, sorted by their text.
};

/// Returns the position of the bracket that pairs with the one at `at`, if there is one.
[[nodiscard]] std::optional<std::size_t> matchingBracket(std::string_view source, std::size_t at);

} // namespace warplens
