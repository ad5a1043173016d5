#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace warplens {

/// A view of words that single spaces separate. Parsers ask for most tokens whether they are among some words, and most
/// are not. So a literal gets a Bloom filter when it is compiled, which says so without a search.
class WordList {
public:
    template <class Literal>
        requires std::is_array_v<Literal>
    consteval WordList(const Literal& words) : m_words(words), m_firsts(0), m_lasts(0) {
        for (std::size_t begin = 0, end = 0; end <= m_words.size(); ++end) {
            if (end > begin && (end == m_words.size() || m_words[end] == ' ')) {
                m_firsts |= firstBitOf(m_words.substr(begin, end - begin));
                m_lasts |= lastBitOf(m_words.substr(begin, end - begin));
                begin = end + 1;
            }
        }
    }
    template <std::convertible_to<std::string_view> Text>
        requires(!std::is_array_v<Text>)
    constexpr WordList(const Text& words) : m_words(words) {}

    [[nodiscard]] constexpr bool contains(std::string_view word) const {
        return !word.empty() && (m_firsts & firstBitOf(word)) != 0 && (m_lasts & lastBitOf(word)) != 0 && search(word);
    }

private:
    static constexpr std::uint64_t firstBitOf(std::string_view word) {
        return std::uint64_t{1} << (static_cast<unsigned char>(word.front()) + 7 * word.size()) % 64;
    }
    static constexpr std::uint64_t lastBitOf(std::string_view word) {
        return std::uint64_t{1} << (static_cast<unsigned char>(word.back()) + 11 * word.size()) % 64;
    }

    [[nodiscard]] constexpr bool search(std::string_view word) const {
        for (std::size_t at = m_words.find(word.front()); at != std::string_view::npos;
             at = m_words.find(word.front(), at + 1)) {
            const std::size_t end = at + word.size();
            const bool isWhole = (at == 0 || m_words[at - 1] == ' ') &&
                                 (end == m_words.size() || (end < m_words.size() && m_words[end] == ' '));
            if (isWhole && m_words.substr(at, word.size()) == word) {
                return true;
            }
        }
        return false;
    }

    std::string_view m_words;
    std::uint64_t m_firsts = UINT64_MAX;
    std::uint64_t m_lasts = UINT64_MAX;
};

[[nodiscard]] constexpr bool isAmong(std::string_view word, const WordList& words) {
    return words.contains(word);
}

[[nodiscard]] constexpr bool holds(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

[[nodiscard]] constexpr bool isDigit(char character) {
    return character >= '0' && character <= '9';
}

[[nodiscard]] constexpr bool isCapital(char character) {
    return character >= 'A' && character <= 'Z';
}

[[nodiscard]] constexpr bool isNameCharacter(char character) {
    return isDigit(character) || isCapital(character) || (character >= 'a' && character <= 'z') || character == '_';
}

/// Returns the last part of a qualified name, such as `c` for `a::b::c` or `a.b.c`.
[[nodiscard]] constexpr std::string_view unqualified(std::string_view name) {
    return name.substr(name.find_last_of(":.") + 1);
}

} // namespace warplens
