#include "core/lang/syntax/expression_parser.hpp"

#include "core/base/scoped.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

constexpr std::size_t maxListLength = 4096;

/// Parses an unknown integer: `?`, `?{div=8}` or `?{i64 div=8}`.
Integer unknown(TokenStream& tokens) {
    tokens.take();
    std::int64_t divisor = 1;
    if (tokens.accept("{")) {
        if (!tokens.accept("i32")) {
            tokens.accept("i64");
        }
        if (tokens.accept("div")) {
            tokens.expect("=", "after 'div'");
            divisor = std::max<std::int64_t>(1, tokens.expect(TokenKind::Number, "a divisor").number.value());
        }
        tokens.expect("}", "to close the unknown integer");
    }
    return Integer::unknown(divisor);
}

} // namespace

std::optional<Operator> takeCompoundAssignment(TokenStream& tokens, Language language) {
    if (tokens.sees(">") && tokens.sees(">", 1) && tokens.sees("=", 2)) {
        tokens.skip(3);
        return Operator::ShiftRight;
    }
    const bool isPython = language == Language::Python;
    const auto evidence = std::to_array<std::pair<std::string_view, Operator>>({
        {"+=", Operator::Add},
        {"-=", Operator::Subtract},
        {"*=", Operator::Multiply},
        {"/=", isPython ? Operator::RealDivide : Operator::Divide},
        {"%=", isPython ? Operator::FloorRemainder : Operator::Remainder},
        {"//=", Operator::FloorDivide},
        {"**=", Operator::Power},
        {"<<=", Operator::ShiftLeft},
        {"&=", Operator::BitAnd},
        {"|=", Operator::BitOr},
        {"^=", Operator::BitXor},
    });
    for (const auto& [sign, op] : evidence) {
        if (tokens.accept(sign)) {
            return op;
        }
    }
    return std::nullopt;
}

Node withTuples(Node node) {
    if (node.kind == NodeKind::Group || node.kind == NodeKind::Tuple || node.kind == NodeKind::Comma) {
        node.kind = NodeKind::Tuple;
        for (Node& child : node.children) {
            child = withTuples(std::move(child));
        }
    }
    return node;
}

std::optional<ExpressionParser::Infix> ExpressionParser::infixAmong(std::span<const Infix> table) const {
    const Token& token = tokens.peek();
    if (token.kind != TokenKind::Symbol && token.kind != TokenKind::Name) {
        return std::nullopt;
    }
    std::string_view text = token.text;
    const auto isJoined = [&](std::string_view symbol, std::size_t ahead) {
        return tokens.sees(symbol, ahead) && !tokens.peek(ahead).isSpaced;
    };
    if (text == ">" && isJoined(">", 1)) {
        text = isJoined("=", 2) ? ">>=" : ">>";
    } else if (text == ">" && isJoined("=", 1)) {
        text = ">=";
    }
    const auto found = std::ranges::find(table, text, &Infix::text);
    return found == table.end() ? std::nullopt : std::optional(*found);
}

Node ExpressionParser::combine(Operator op, Node left, Node right) {
    return binaryNode(op, m_language, std::move(left), std::move(right));
}

Node ExpressionParser::infix(int precedence) {
    Nesting nesting(tokens);
    Node node = unary();
    for (std::optional<Infix> next = nextInfix(); next && next->precedence >= precedence; next = nextInfix()) {
        nesting.deepen();
        tokens.skip(next->tokens);
        node = combine(next->op, std::move(node), infix(next->precedence + 1));
    }
    return node;
}

Node ExpressionParser::layout() {
    Node node = infix(0);
    if (!brackets.allowsColon || !tokens.accept(":")) {
        return node;
    }
    m_hasSeenLayout = true;
    return nodeOf(NodeKind::Layout, m_language, withTuples(std::move(node)), withTuples(infix(0)));
}

std::vector<Node> ExpressionParser::list(std::string_view close, BracketContext inside) {
    Nesting nesting(tokens);
    nesting.deepen();
    const Token& open = tokens.take();
    const Scoped enclosed(brackets, inside);
    std::vector<Node> items;
    while (!tokens.atEnd() && !tokens.sees(close)) {
        if (items.size() == maxListLength) {
            throw InputError(tokens.peek().span,
                             fmt::format("this list is past the limit of {} entries", maxListLength));
        }
        items.push_back(item());
        if (!tokens.accept(",")) {
            break;
        }
    }
    if (!tokens.accept(close)) {
        if (tokens.peek().startsLine && !tokens.sees(TokenKind::Invalid)) {
            throw InputError(open.span, fmt::format("this '{}' is never closed", open.text),
                             tokens.atEnd() ? "the text ends too early" : fmt::format("a '{}' is missing", close));
        }
        tokens.fail(fmt::format("',' or '{}'", close));
    }
    return items;
}

Node ExpressionParser::integer() {
    const std::size_t begin = tokens.peek().span.begin;
    const Token& literal = tokens.peek();
    Integer number = tokens.sees("?") ? unknown(tokens) : tokens.take().number;
    std::optional<Token> denominator;
    if (tokens.sees("/") && tokens.sees(TokenKind::Number, 1) && tokens.sees("@", 2) && !tokens.peek(2).startsLine) {
        tokens.take();
        denominator = tokens.take();
    }
    while (tokens.sees("@") && !tokens.peek().startsLine) {
        tokens.take();
        const Token& mode = tokens.expect(TokenKind::Number, "the number of a mode");
        number = number.withBasis(at(mode.span, [&] { return number.basis().inside(mode.number.value()); }));
    }
    if (denominator) {
        number = at(denominator->span, [&] {
            return number.withBasis({}) *
                   Integer::fixed(1).withBasis(number.basis().withDenominator(denominator->number.value()));
        });
    }
    Node node = numberNode(number, tokens.spanFrom(begin));
    if (number.kind() == Integer::Kind::Dynamic && number.basis().empty()) {
        node.numberType = typeOfLiteral(literal.text, number.value());
    }
    return node;
}

Node ExpressionParser::leaf(NodeKind kind) {
    const Token& token = tokens.take();
    return {.kind = kind, .span = token.span, .text = std::string(token.text), .language = m_language};
}

Node ExpressionParser::prefixed(Operator op, const Token& sign, Node operand) const {
    if (op == Operator::Negate && operand.kind == NodeKind::Number && !wrapsAround(operand.numberType)) {
        operand.number = -operand.number;
        operand.numberType = promoted(operand.numberType);
        operand.span.begin = sign.span.begin;
        return operand;
    }
    Node node = nodeOf(NodeKind::Unary, m_language, std::move(operand));
    node.op = op;
    node.span.begin = sign.span.begin;
    return node;
}

Node ExpressionParser::suffixed(Node outer, Node operand) const {
    outer.span = tokens.spanFrom(operand.span.begin);
    outer.language = m_language;
    outer.children.insert(outer.children.begin(), std::move(operand));
    return outer;
}

} // namespace warplens
