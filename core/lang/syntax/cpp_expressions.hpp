#pragma once

#include "core/base/scoped.hpp"
#include "core/lang/syntax/cpp_lookahead.hpp"
#include "core/lang/syntax/expression_parser.hpp"

#include <functional>

namespace warplens {

/// Says where `(a, b)` is C++'s comma operator and not a tuple. In `make_shape((_8{}, _3{}))` it always is.
enum class Commas : std::uint8_t {
    Nowhere,
    InMakers, ///< It is the comma operator only in the arguments of `make_shape` and similar functions.
    Everywhere,
};

/// Parses C++ expressions and types, which share one grammar, and the notation that CuTe prints:
///
///     expression  chain ['?' expression ':' expression]
///     chain       layout {'o' layout}
///
/// Outside brackets, a line break ends an expression that could be complete, unless the next line is indented further.
class CppExpressions : public ExpressionParser {
public:
    /// If `isProgram`, `(8)` is the number 8. Otherwise it is a tuple, and marks the text as printed output.
    CppExpressions(TokenStream& stream, const CppLookahead& lookahead, bool isProgram, std::function<Node()> lambda,
                   Commas commas = Commas::Nowhere);

    [[nodiscard]] Node expression() override;
    /// Parses an expression in which `:` does not make a layout.
    [[nodiscard]] Node condition();
    [[nodiscard]] Node templateArgument();
    /// Parses a type, up to the name that it declares.
    [[nodiscard]] Node type();
    [[nodiscard]] Node name();
    /// Parses the `(…)` or `{…}` after `callee`.
    [[nodiscard]] Node call(Node callee);

    /// Runs `parse` as if outside all brackets, for a statement whose line has that indent.
    template <class Parse>
    auto inStatement(std::uint32_t indent, const Parse& parse) {
        const Scoped outermost(brackets, BracketContext{.allowsColon = true});
        const Scoped indented(m_indent, indent);
        return parse();
    }

    [[nodiscard]] bool hasSeenTuple() const { return m_hasSeenTuple; }

private:
    [[nodiscard]] std::optional<Infix> nextInfix() const override;
    [[nodiscard]] Node unary() override;
    [[nodiscard]] Node item() override;

    [[nodiscard]] Node composition();
    [[nodiscard]] Node postfix(Node operand);
    [[nodiscard]] Node withTypeSuffix(Node type);
    [[nodiscard]] Node member(Node owner);
    [[nodiscard]] Node primary();
    [[nodiscard]] Node arithmeticType();
    [[nodiscard]] Node parenthesised();
    [[nodiscard]] bool seesCastOf(const Node& type) const;
    [[nodiscard]] bool seesTypeSuffix() const;
    [[nodiscard]] bool continues() const;
    [[nodiscard]] bool standsAlone() const;
    [[nodiscard]] bool seesNextLayout() const;

    const CppLookahead& m_lookahead;
    bool m_isProgram;
    std::function<Node()> m_lambda;
    Commas m_commas;
    bool m_isInMaker = false;
    std::uint32_t m_indent = 0;
    bool m_hasSeenTuple = false;
};

/// Returns what `const`, `constexpr`, `volatile`, `&` or `&&` adds to a type. Any other token adds nothing.
[[nodiscard]] Qualifiers qualifiersOf(const Token& token);

} // namespace warplens
