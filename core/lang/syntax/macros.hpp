#pragma once

#include "core/lang/source/lexer.hpp"

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warplens {

struct Macro {
    Token name;
    std::optional<std::vector<std::string_view>> parameters;
    std::vector<Token> body;
};

/// The `#define`s in force, and their expansion.
class Macros {
public:
    /// Defines a macro from `line`, which holds the tokens after `#define`.
    void define(std::span<const Token> line);
    void undefine(std::string_view name) { m_macros.erase(name); }
    /// Records that the macro, if it exists, would be defined differently without this assumption.
    void dependOn(std::string_view name, std::uint16_t assumption);
    [[nodiscard]] const std::map<std::string_view, Macro>& all() const { return m_macros; }

    /// Appends `tokens`, expanded, to `out`. What a macro gives has the span of its use.
    /// Throws LimitError if expansion runs away.
    void expand(std::span<const Token> tokens, std::vector<Token>& out);

private:
    using Arguments = std::vector<std::span<const Token>>;

    [[nodiscard]] std::vector<Token> substituted(const Macro& macro, const Arguments& arguments, const Token& use);
    void paste(Token& left, const Token& right);

    std::map<std::string_view, Macro> m_macros;
    std::vector<std::string_view> m_active;
    std::deque<std::string> m_pastedWords;
    std::size_t m_work = 0;
    int m_depth = 0;
};

} // namespace warplens
