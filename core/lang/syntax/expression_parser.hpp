#pragma once

#include "core/lang/syntax/syntax.hpp"
#include "core/lang/syntax/token_stream.hpp"

#include <optional>
#include <span>
#include <vector>

namespace warplens {

/// Parses what the expressions of C++ and Python share: infix operators by precedence, lists, integers and
/// `shape:stride`.
class ExpressionParser {
public:
    ExpressionParser(const ExpressionParser&) = delete;
    ExpressionParser& operator=(const ExpressionParser&) = delete;
    virtual ~ExpressionParser() = default;

    [[nodiscard]] virtual Node expression() = 0;

    /// Returns true once the parser has seen a `shape:stride`.
    [[nodiscard]] bool hasSeenLayout() const { return m_hasSeenLayout; }

protected:
    struct Infix {
        std::string_view text;
        Operator op = Operator::None;
        int precedence = 0;
        std::size_t tokens = 1;
    };

    /// What the innermost brackets allow.
    struct BracketContext {
        bool isOpen = false;      ///< A line break does not end the expression.
        bool isAngles = false;    ///< `>` ends the list.
        bool allowsColon = false; ///< `:` makes a layout.
    };

    ExpressionParser(TokenStream& stream, Language language, BracketContext outermost)
        : tokens(stream), brackets(outermost), m_language(language) {}

    [[nodiscard]] virtual std::optional<Infix> nextInfix() const = 0;
    [[nodiscard]] virtual Node unary() = 0;
    /// Parses one entry of a list.
    [[nodiscard]] virtual Node item() = 0;
    [[nodiscard]] virtual Node combine(Operator op, Node left, Node right);

    /// Returns the operator ahead, where `>` `>` and `>` `=` count as one.
    [[nodiscard]] std::optional<Infix> infixAmong(std::span<const Infix> table) const;
    /// Parses the operators that bind at least as tightly as `precedence`.
    [[nodiscard]] Node infix(int precedence);
    /// Parses `infix [':' infix]`.
    [[nodiscard]] Node layout();
    /// Takes the opening bracket, the items and `close`.
    [[nodiscard]] std::vector<Node> list(std::string_view close, BracketContext inside);
    /// Parses an integer such as `8`, `_1@0` or `?{div=8}`.
    [[nodiscard]] Node integer();
    /// Takes the next token, and returns a node for it.
    [[nodiscard]] Node leaf(NodeKind kind);
    [[nodiscard]] Node prefixed(Operator op, const Token& sign, Node operand) const;
    /// Completes the call, member or index `outer` by making `operand` its first child.
    [[nodiscard]] Node suffixed(Node outer, Node operand) const;

    // NOLINTBEGIN(readability-identifier-naming): shared with the two grammars
    TokenStream& tokens;
    BracketContext brackets;
    // NOLINTEND(readability-identifier-naming)

private:
    Language m_language;
    bool m_hasSeenLayout = false;
};

/// Takes `+=` or the like, if that is ahead, and gives its operator.
[[nodiscard]] std::optional<Operator> takeCompoundAssignment(TokenStream& tokens, Language language);

/// Returns `node` with each `(8)` in it made a tuple of one, as it is in printed notation.
[[nodiscard]] Node withTuples(Node node);

} // namespace warplens
