#include "core/lang/source/clean_text.hpp"

#include "core/base/text.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr char unchanged = '\x7F';

/// Returns the ASCII character that a word processor or an input method replaced by `code`, or 0 for a character
/// without width.
char plainForm(char32_t code) {
    if (code >= 0xFF01 && code <= 0xFF5E) {
        return static_cast<char>(code - 0xFEE0);
    }
    if (code == 0xAD || (code >= 0x200B && code <= 0x200F) || code == 0x2060 || code == 0xFEFF) {
        return '\0';
    }
    if (code == 0xA0 || (code >= 0x2000 && code <= 0x200A) || code == 0x202F || code == 0x3000) {
        return ' ';
    }
    if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212) {
        return '-';
    }
    if (code >= 0x2018 && code <= 0x201F) {
        return code < 0x201C ? '\'' : '"';
    }
    return code == 0x3001 ? ',' : unchanged;
}

} // namespace

CleanText::CleanText(std::string_view source, std::size_t base) : CleanText(source, base, true) {}

CleanText CleanText::forCompiler(std::string_view source, std::size_t base) {
    return {source, base, false};
}

CleanText::CleanText(std::string_view source, std::size_t base, bool isPasted)
    : m_text(source), m_source(source), m_base(base), m_isOption(isPasted && base > 0) {
    requireSourceSize(isPasted ? source.size() : 0);
    m_origins.resize(source.size() + 1);
    for (std::size_t at = 0; at <= source.size(); ++at) {
        m_origins[at] = static_cast<std::uint32_t>(at);
    }
    for (std::size_t at = 0; at < source.size(); ++at) {
        if (source[at] == '\r') {
            m_text[at] = source.substr(at).starts_with("\r\n") ? '\0' : '\n';
        }
        if (static_cast<unsigned char>(source[at]) < 0x80 || (!isPasted && !source.substr(at).starts_with("\u00A0"))) {
            continue;
        }
        const std::optional<Character> character = firstCharacter(source.substr(at));
        if (!character) {
            throw InputError(Span{base + at, base + at + 1}, "the text is not valid UTF-8");
        }
        if (const char plain = plainForm(character->code); plain != unchanged) {
            erase(text().substr(at, character->bytes));
            m_text[at] = plain;
        }
        at += character->bytes - 1;
    }
    compact();
}

std::vector<std::string_view> CleanText::lines() const {
    std::vector<std::string_view> found;
    for (std::size_t begin = 0; begin < m_text.size();) {
        const std::size_t end = std::min(m_text.find('\n', begin), m_text.size());
        found.push_back(text().substr(begin, end - begin));
        begin = end + 1;
    }
    return found;
}

Span CleanText::spanOf(std::string_view part) const {
    const auto first = static_cast<std::size_t>(part.data() - m_text.data());
    const std::size_t begin = m_origins[first];
    std::size_t end = part.empty() ? begin : m_origins[first + part.size() - 1] + 1;
    while (end < m_source.size() && isContinuationByte(m_source[end])) {
        ++end;
    }
    return {m_base + begin, m_base + end};
}

void CleanText::overwrite(std::string_view part, char character) {
    std::fill_n(m_text.begin() + (part.data() - m_text.data()), part.size(), character);
}

void CleanText::compact() {
    std::size_t kept = m_text.find('\0');
    if (kept == std::string::npos) {
        return;
    }
    for (std::size_t at = kept; at < m_text.size(); ++at) {
        if (m_text[at] != '\0') {
            m_text[kept] = m_text[at];
            m_origins[kept++] = m_origins[at];
        }
    }
    m_origins[kept] = m_origins[m_text.size()];
    m_text.resize(kept);
}

} // namespace warplens
