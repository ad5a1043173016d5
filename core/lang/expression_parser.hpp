#pragma once

#include "core/lang/syntax.hpp"
#include "core/lang/token_stream.hpp"

#include <vector>

namespace warplens {

inline constexpr int maxNesting = 256;

/// Parses expressions, from the loosest binding to the tightest:
///
///     expression  layout {'o' layout}
///     layout      sum [':' sum]
///     sum         product {('+' | '-') product}
///     product     unary {('*' | '/' | '%') unary}
///     unary       '-' unary | primary {'(' list ')' | '{' list '}' | ('.' | '::') name}
///     primary     integer {'@' number} | name ['<' list '>'] | '(' list ')' | mnemonic | printed pointer
///
/// Outside brackets, a line break ends an expression that could be complete.
class ExpressionParser {
public:
    /// Notes in `program` which notations it meets.
    ExpressionParser(TokenStream& tokens, Program& program) : m_tokens(tokens), m_program(program) {}

    [[nodiscard]] Node expression();

private:
    class Nesting;

    [[nodiscard]] Node layout();
    [[nodiscard]] Node address(Node named);
    [[nodiscard]] Node mixedOffset(const Node& named);
    [[nodiscard]] bool seesPointerStar() const;
    [[nodiscard]] Node arithmetic(bool isSum);
    [[nodiscard]] Node unary();
    [[nodiscard]] Node postfix(Node operand);
    [[nodiscard]] Node primary();
    [[nodiscard]] Node integer();
    [[nodiscard]] Integer unknown();
    [[nodiscard]] Node name(NodeKind kind, std::size_t begin);
    [[nodiscard]] Node parenthesised();
    [[nodiscard]] std::vector<Node> list(std::string_view close);
    [[nodiscard]] Node ungrouped(Node node);
    [[nodiscard]] bool continuesWith(std::string_view symbol) const;

    TokenStream& m_tokens;
    Program& m_program;
    int m_depth = 0;
    int m_openBrackets = 0;
    int m_tuples = 0;
};

} // namespace warplens
