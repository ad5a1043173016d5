#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

inline constexpr std::size_t maxSourceBytes = std::size_t{4} << 20;

[[nodiscard]] std::string withPlainLineEnds(std::string_view text);

/// Refuses a source of more than maxSourceBytes.
void requireSourceSize(std::size_t bytes);

struct Character {
    char32_t code = 0;
    std::size_t bytes = 1;
};

/// The first character of non-empty `text`, or nothing if that is not valid UTF-8.
[[nodiscard]] std::optional<Character> firstCharacter(std::string_view text);

[[nodiscard]] constexpr bool isContinuationByte(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

[[nodiscard]] std::size_t characterCount(std::string_view utf8);

/// The line, from 1, that holds the byte at `offset`. Past the end, that is the last one.
[[nodiscard]] std::int64_t lineAt(std::string_view text, std::size_t offset);

/// `text` with control characters and stray bytes blanked, so that it cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// `text` cut to `characters`, with an ellipsis if anything was cut.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t characters);

[[nodiscard]] std::string lowercase(std::string_view text);
[[nodiscard]] std::string uppercase(std::string_view text);
[[nodiscard]] std::string capitalised(std::string_view text);
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// The non-empty pieces of `text` between any of `separators`.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, std::string_view separators);
[[nodiscard]] std::string join(std::span<const std::string> pieces, std::string_view separator);

/// Writes a count with its noun, as in "1 mode" or "3 modes".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);

/// The decimal number that is all of `text`, apart from spaces around it.
[[nodiscard]] std::optional<std::int64_t> parseNumber(std::string_view text);

} // namespace warplens
