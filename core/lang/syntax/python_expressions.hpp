#pragma once

#include "core/lang/syntax/expression_parser.hpp"

namespace warplens {

/// Parses Python's expressions. Inside parentheses, `shape:stride` is a layout.
class PythonExpressions : public ExpressionParser {
public:
    /// `text` is the text that the tokens are views of.
    PythonExpressions(TokenStream& stream, const CleanText& text)
        : ExpressionParser(stream, Language::Python, {}), m_text(text) {}

    [[nodiscard]] Node expression() override;
    /// Parses one or more expressions. `a, b` without parentheses is a tuple.
    [[nodiscard]] Node expressions();
    /// Parses the names before the `in` of a `for`, and takes the `in`.
    [[nodiscard]] Node loopTarget();
    /// Parses a list of parameters, up to and including `close`.
    [[nodiscard]] std::vector<Parameter> parameters(std::string_view close);

    /// Returns the name as Python stores it: inside `class A`, the private name `__n` becomes `_A__n`.
    [[nodiscard]] std::string mangled(std::string_view name) const;
    /// Returns the name of the class whose body is being parsed, which the parser of statements sets.
    [[nodiscard]] std::string& className() { return m_className; }

private:
    [[nodiscard]] std::optional<Infix> nextInfix() const override;
    [[nodiscard]] Node unary() override;
    [[nodiscard]] Node item() override;
    [[nodiscard]] Node combine(Operator op, Node left, Node right) override;

    [[nodiscard]] bool continuesWith(std::string_view word) const;
    [[nodiscard]] Node starred();
    [[nodiscard]] Node slice();
    [[nodiscard]] Node comprehension(Node element);
    [[nodiscard]] Node lambda();
    [[nodiscard]] Node postfix(Node operand);
    [[nodiscard]] Node primary();
    [[nodiscard]] Node bracketed();
    [[nodiscard]] Node strings();
    void addPlaceholders(Node& string, std::string_view format) const;

    const CleanText& m_text;
    std::string m_className;
};

/// Returns true for `Constexpr` and `Constexpr[T]`.
[[nodiscard]] bool isConstexprAnnotation(const Node& annotation);

} // namespace warplens
