#pragma once

#include "core/base/diagnostic.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// A source from which characters can be taken out, while each that stays knows where it stood.
/// Invisible characters are gone from the start, and typographic ones have their ASCII forms.
class CleanText {
public:
    /// Spans count from `base`. Throws InputError if `source` is too large or not UTF-8.
    explicit CleanText(std::string_view source, std::size_t base = 0);
    /// For text that a compiler reads too, in which only line ends and no-break spaces change. It refuses nothing.
    [[nodiscard]] static CleanText forCompiler(std::string_view source);

    [[nodiscard]] std::string_view text() const { return m_text; }
    /// True for the text of an option, which lies past the source.
    [[nodiscard]] bool isOption() const { return m_base > 0; }
    /// Without their line ends. Like `part` below, they view text().
    [[nodiscard]] std::vector<std::string_view> lines() const;
    [[nodiscard]] Span spanOf(std::string_view part) const;

    void overwrite(std::string_view part, char character);
    /// Marks `part` for compact(), until which all views stay valid.
    void erase(std::string_view part) { overwrite(part, '\0'); }
    void compact();

private:
    CleanText(std::string_view source, std::size_t base, bool isPasted);

    std::string m_text;
    std::vector<std::uint32_t> m_origins; ///< For each byte, and for the end.
    std::string_view m_source;
    std::size_t m_base;
};

} // namespace warplens
