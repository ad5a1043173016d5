#include "core/base/text.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/display.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace warplens {

void requireSourceSize(std::size_t bytes) {
    if (bytes > maxSourceBytes) {
        throw InputError("the input is larger than the limit of 4 MiB");
    }
}

std::string withPlainLineEnds(std::string_view text) {
    std::string out;
    out.reserve(text.size());
    for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r')) {
        out.append(text.substr(0, at)).push_back('\n');
        text.remove_prefix(at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
    }
    out.append(text);
    return out;
}

std::optional<Character> firstCharacter(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) {
        return Character{lead, 1};
    }
    const std::size_t bytes = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
    if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) {
        return std::nullopt;
    }
    char32_t code = lead & (0x7FU >> bytes);
    for (const char byte : text.substr(1, bytes - 1)) {
        if (!isContinuationByte(byte)) {
            return std::nullopt;
        }
        code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    return Character{code, bytes};
}

std::size_t characterCount(std::string_view utf8) {
    return utf8.size() - static_cast<std::size_t>(std::ranges::count_if(utf8, isContinuationByte));
}

std::int64_t lineAt(std::string_view text, std::size_t offset) {
    return std::ranges::count(text.substr(0, offset), '\n') + 1;
}

std::string printable(std::string_view text) {
    std::string out;
    out.reserve(text.size());
    while (!text.empty()) {
        const auto [code, bytes] = firstCharacter(text).value_or(Character{});
        out += isControl(code) ? " " : text.substr(0, bytes);
        text.remove_prefix(bytes);
    }
    return out;
}

std::string shortened(std::string_view text, std::size_t characters) {
    if (characterCount(text) <= characters) {
        return std::string(text);
    }
    std::size_t end = 0;
    for (std::size_t kept = 1; kept < characters; ++kept) {
        end += firstCharacter(text.substr(end)).value_or(Character{}).bytes;
    }
    return std::string(text.substr(0, end)) + "…";
}

std::string lowercase(std::string_view text) {
    std::string out(text);
    for (char& letter : out) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return out;
}

std::string uppercase(std::string_view text) {
    std::string out(text);
    for (char& letter : out) {
        if (letter >= 'a' && letter <= 'z') {
            letter = static_cast<char>(letter - 'a' + 'A');
        }
    }
    return out;
}

std::string capitalised(std::string_view text) {
    return text.empty() ? "" : uppercase(text.substr(0, 1)).append(text.substr(1));
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blank = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
    return text.substr(0, text.find_last_not_of(blank) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(separators, begin);
        pieces.push_back(text.substr(begin, end - begin));
        begin = text.find_first_not_of(separators, end);
    }
    return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
    std::string out;
    for (const std::string& piece : pieces) {
        out += &piece == pieces.data() ? "" : separator;
        out += piece;
    }
    return out;
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::int64_t> parseNumber(std::string_view text) {
    const std::string digits(trimmed(text));
    const char* const end = digits.c_str() + digits.size();
    std::int64_t number = 0;
    const auto [stop, error] = std::from_chars(digits.c_str(), end, number);
    return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

} // namespace warplens
