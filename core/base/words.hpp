#pragma once

#include <cstddef>
#include <string_view>

namespace warplens {

/// True if `word` is among `words`, which single spaces separate.
[[nodiscard]] constexpr bool isAmong(std::string_view word, std::string_view words) {
    for (std::size_t at = words.find(word); !word.empty() && at != std::string_view::npos;
         at = words.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
            return true;
        }
    }
    return false;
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
