#pragma once

#include "core/lang/syntax/token_stream.hpp"

#include <optional>
#include <string_view>
#include <unordered_set>

namespace warplens {

/// Settles the questions that C++'s grammar leaves to the meaning of names, without taking tokens. A pasted fragment
/// declares only some of its names, so the others are judged by brackets and spacing.
class CppLookahead {
public:
    explicit CppLookahead(const TokenStream& tokens) : m_tokens(tokens) {}

    void declareVariable(std::string_view name) { m_variables.insert(name); }
    void declareTemplate(std::string_view name) { m_templates.insert(name); }
    /// A later variable may have the same name, so this only takes back what was assumed of the name so far.
    void declareFunctionTemplate(std::string_view name) { m_variables.erase(name); }
    [[nodiscard]] bool isVariable(std::string_view name) const { return m_variables.contains(name); }

    /// Returns true if the name at `ahead` is followed by template arguments, and not by a less-than sign.
    [[nodiscard]] bool hasAngles(std::size_t ahead) const;
    /// Returns how far ahead the token after the type at `ahead` is, leaving out any `*` or `&`. Returns nothing if no
    /// type is there.
    [[nodiscard]] std::optional<std::size_t> afterType(std::size_t ahead) const;
    /// Returns how many of the next tokens are a specifier, an attribute or a macro for one, or 0.
    [[nodiscard]] std::size_t specifierLength() const;
    /// Returns true if a type and a declared name are ahead.
    [[nodiscard]] bool seesDeclaration() const;
    /// Returns true if the line ahead is words, and not code.
    [[nodiscard]] bool seesProse() const;

private:
    enum class Guess : std::uint8_t { Template, Comparison, Either };

    [[nodiscard]] Guess guessAt(std::size_t ahead) const;
    [[nodiscard]] std::optional<std::size_t> afterAngles(std::size_t ahead) const;

    const TokenStream& m_tokens;
    std::unordered_set<std::string_view> m_variables;
    std::unordered_set<std::string_view> m_templates;
};

/// The words that C++'s own arithmetic types are made of.
inline constexpr WordList typeWords = "unsigned signed long short int char bool float double";
inline constexpr WordList qualifiers = "const volatile __restrict__ __restrict restrict __grid_constant__";

} // namespace warplens
