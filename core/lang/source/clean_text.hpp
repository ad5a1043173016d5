#pragma once

#include "core/base/diagnostic.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// A source text from which characters can be removed, while each remaining one keeps its original position. Invisible
/// characters are removed at the start, and typographic ones are replaced by their ASCII forms.
class CleanText {
public:
    /// Cleans `source`, whose spans count from `base`. Throws InputError if it is too large or not UTF-8.
    explicit CleanText(std::string_view source, std::size_t base = 0);
    /// Cleans text that a compiler reads too, in which only line ends and no-break spaces change. This never throws.
    [[nodiscard]] static CleanText forCompiler(std::string_view source, std::size_t base = 0);

    [[nodiscard]] std::string_view text() const { return m_text; }
    /// Returns true for the text of an option, whose spans lie past the end of the source.
    [[nodiscard]] bool isOption() const { return m_isOption; }
    /// Returns the lines without their line ends. They are views of text(), as each `part` below must be.
    [[nodiscard]] std::vector<std::string_view> lines() const;
    [[nodiscard]] Span spanOf(std::string_view part) const;

    void overwrite(std::string_view part, char character);
    /// Marks `part` to be removed by compact(). All views stay valid until then.
    void erase(std::string_view part) { overwrite(part, '\0'); }
    void compact();

private:
    CleanText(std::string_view source, std::size_t base, bool isPasted);

    std::string m_text;
    std::vector<std::uint32_t> m_origins; ///< The original position of each byte, and of the end.
    std::string_view m_source;
    std::size_t m_base;
    bool m_isOption;
};

} // namespace warplens
