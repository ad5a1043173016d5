#pragma once

#include "core/lang/source/directives.hpp"
#include "core/lang/source/predefined_macros.hpp"
#include "core/lang/syntax/macros.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <functional>

namespace warplens {

/// Follows `#if` and expands `#define`. It follows `#include` as far as its reader finds the headers.
///
/// A `-D` counts as a macro in conditions alone, since in code it may name a template parameter. So do the macros of
/// nvcc's device pass. Any other macro without a value is 0, as for a compiler; the tokens that were chosen on that
/// ground carry an Assumption, which is in doubt if a header may have defined the macro.
class Preprocessor {
public:
    /// Gives the tokens of the header that an `#include` names, or nothing if it is not read. `line` is the directive.
    using HeaderReader = std::function<std::optional<TokenSpan>(const Include& include, TokenSpan line)>;

    /// Assumptions, hidden names and warnings go to `program`.
    explicit Preprocessor(Program& program, HeaderReader readHeader = {})
        : m_program(program), m_readHeader(std::move(readHeader)) {}

    /// Defines a macro for conditions only. `value` ends with TokenKind::End, as do the tokens of run().
    void supply(std::string_view name, std::vector<Token> value);
    [[nodiscard]] std::vector<Token> run(std::span<const Token> tokens);

    /// Returns each macro without parameters, with its body expanded.
    [[nodiscard]] std::vector<Macro> constants();
    /// Returns true if a macro has been redefined with another body, or undefined.
    [[nodiscard]] bool hasChangedMacros() const { return m_hasChangedMacros; }
    /// Returns the first token of each run of code that has been in a branch that was taken.
    [[nodiscard]] const std::set<const Token*>& kept() const { return m_kept; }

private:
    struct Branch {
        bool isLive = false;
        bool isSettled = false; ///< No later branch of this `#if` can be taken.
        std::uint16_t assumption = 0;
    };

    [[nodiscard]] bool isLive() const { return m_branches.empty() || m_branches.back().isLive; }
    [[nodiscard]] std::uint16_t assumption() const { return m_branches.empty() ? 0 : m_branches.back().assumption; }
    void read(TokenSpan tokens, std::vector<Token>& out);
    void code(std::span<const Token> tokens, std::vector<Token>& out);
    void directive(std::span<const Token> line, std::span<const Token> following);
    void choose(std::span<const Token> line, std::span<const Token> following);
    void include(TokenSpan line, std::vector<Token>& out);
    void assume(Assumption assumed, std::span<const Token> following);
    [[nodiscard]] std::optional<PredefinedMacro> predefined(std::string_view name) const;
    [[nodiscard]] bool isDefined(std::string_view name, Assumption& assumed) const;
    [[nodiscard]] bool holds(std::span<const Token> condition, Assumption& assumed);

    Program& m_program;
    HeaderReader m_readHeader;
    Macros m_macros;
    bool m_hasChangedMacros = false;
    std::set<const Token*> m_kept;
    std::set<const Token*> m_readOnce; ///< The files with `#pragma once`, each identified by its first token.
    int m_depth = 0;
    std::size_t m_includedTokens = 0;
    std::map<std::string_view, std::vector<Token>> m_supplied;
    std::vector<Branch> m_branches;
    std::set<std::string_view> m_undefined; ///< The macros that `#undef` has removed.
};

} // namespace warplens
