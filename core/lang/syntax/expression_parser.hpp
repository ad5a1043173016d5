#pragma once

#include "core/lang/syntax/syntax.hpp"
#include "core/lang/syntax/token_stream.hpp"

#include <optional>
#include <span>
#include <vector>

namespace warplens {

/// What the expressions of C++ and Python share: infix operators by precedence, lists, integers and `shape:stride`.
class ExpressionParser {
public:
    ExpressionParser(const ExpressionParser&) = delete;
    ExpressionParser& operator=(const ExpressionParser&) = delete;
    virtual ~ExpressionParser() = default;

    [[nodiscard]] virtual Node expression() = 0;

    /// True once it has met a `shape:stride`.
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
        bool isOpen = false;      ///< A line break ends nothing.
        bool isAngles = false;    ///< `>` ends the list.
        bool allowsColon = false; ///< `:` makes a layout.
    };

    ExpressionParser(TokenStream& stream, Language language, BracketContext outermost)
        : tokens(stream), brackets(outermost), m_language(language) {}

    [[nodiscard]] virtual std::optional<Infix> nextInfix() const = 0;
    [[nodiscard]] virtual Node unary() = 0;
    /// One entry of a list.
    [[nodiscard]] virtual Node item() = 0;
    [[nodiscard]] virtual Node combine(Operator op, Node left, Node right);

    /// The operator ahead, where `>` `>` and `>` `=` count as one.
    [[nodiscard]] std::optional<Infix> infixAmong(std::span<const Infix> table) const;
    /// Operators that bind at least as tightly as `precedence`.
    [[nodiscard]] Node infix(int precedence);
    /// `infix [':' infix]`
    [[nodiscard]] Node layout();
    /// Takes the opening bracket, the items and `close`.
    [[nodiscard]] std::vector<Node> list(std::string_view close, BracketContext inside);
    /// `8`, `_1@0` or `?{div=8}`.
    [[nodiscard]] Node integer();
    /// A node for the next token, which is taken.
    [[nodiscard]] Node leaf(NodeKind kind);
    [[nodiscard]] Node prefixed(Operator op, const Token& sign, Node operand) const;
    /// A call, member or index of `operand`, whose further children are `rest`.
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

/// `node` with each `(8)` in it made a tuple of one, as it is in printed notation.
[[nodiscard]] Node withTuples(Node node);

} // namespace warplens
