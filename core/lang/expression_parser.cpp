#include "core/lang/expression_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

constexpr std::size_t longestList = 4096;

constexpr auto namespaces =
    std::to_array<std::string_view>({"cute", "cutlass", "std", "GMMA", "UMMA", "SM90", "SM100", "SM103", "SM120",
                                     "SPARSE", "BLOCKSCALED", "TMEM", "LOAD", "STORE", "UTCCP"});

Node binary(NodeKind kind, std::string_view symbol, Node left, Node right) {
    Node node{kind, {left.span.begin, right.span.end}, std::string(symbol)};
    node.children.push_back(std::move(left));
    node.children.push_back(std::move(right));
    return node;
}

} // namespace

/// Counts the levels that one rule adds to the tree, so that no later walk over it can overflow the stack.
class ExpressionParser::Nesting {
public:
    explicit Nesting(ExpressionParser& parser) : m_parser(parser), m_outer(parser.m_depth) {}
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { m_parser.m_depth = m_outer; }

    void deepen() {
        if (++m_parser.m_depth > maxNesting) {
            throw InputError(m_parser.m_tokens.peek().span,
                             fmt::format("the expression is nested deeper than the limit of {}", maxNesting));
        }
    }

private:
    ExpressionParser& m_parser;
    int m_outer;
};

bool ExpressionParser::continuesWith(std::string_view symbol) const {
    return m_tokens.sees(symbol) && (m_openBrackets > 0 || !m_tokens.peek().startsLine);
}

/// `(x)` is a tuple of one, except where only a single value makes sense.
Node ExpressionParser::ungrouped(Node node) {
    if (node.kind != NodeKind::Tuple || node.children.size() != 1) {
        return node;
    }
    --m_tuples;
    return ungrouped(std::move(node.children.front()));
}

Node ExpressionParser::layout() {
    Node node = arithmetic(true);
    if (m_tokens.accept(":")) {
        m_program.hasPrintedLiteral = true;
        return binary(NodeKind::Layout, ":", std::move(node), arithmetic(true));
    }
    return node;
}

Node ExpressionParser::expression() {
    Node node = layout();
    if (m_tokens.sees("o") && !m_tokens.sees("=", 1)) {
        m_tokens.take();
        node = binary(NodeKind::Chain, "o", std::move(node), layout());
        while (m_tokens.sees("o") && !m_tokens.sees("=", 1)) {
            m_tokens.take();
            node.children.push_back(layout());
        }
        node.span = m_tokens.spanFrom(node.span.begin);
    }
    if (m_openBrackets == 0 && m_tuples > 0) {
        m_program.hasPrintedLiteral = true;
    }
    return node;
}

/// A `*` with nothing to multiply by, as in `static_cast<half_t*>` and `(half_t const*)`.
bool ExpressionParser::seesPointerStar() const {
    const std::size_t star = m_tokens.sees("const") ? 1 : 0;
    return m_tokens.sees("*", star) &&
           (m_tokens.sees(">", star + 1) || m_tokens.sees(")", star + 1) || m_tokens.sees(",", star + 1));
}

Node ExpressionParser::arithmetic(bool isSum) {
    const auto operand = [&] { return isSum ? arithmetic(false) : unary(); };
    const auto seesOperator = [&] {
        return isSum ? m_tokens.sees("+") || continuesWith("-")
                     : m_tokens.sees("*") || m_tokens.sees("/") || m_tokens.sees("%");
    };
    Nesting nesting(*this);
    Node node = operand();
    while (seesOperator()) {
        nesting.deepen();
        const std::string_view symbol = m_tokens.take().text;
        node = binary(NodeKind::Arithmetic, symbol, ungrouped(std::move(node)), ungrouped(operand()));
    }
    return node;
}

Node ExpressionParser::unary() {
    if (!m_tokens.sees("-") && !m_tokens.sees("&")) {
        return postfix(primary());
    }
    Nesting nesting(*this);
    nesting.deepen();
    const Token& sign = m_tokens.take();
    Node operand = ungrouped(unary());
    operand.span.begin = sign.span.begin;
    if (sign.text == "&") {
        return operand; // Pointers are opaque, so an address stands for what it is taken of.
    }
    if (operand.kind == NodeKind::Number) {
        operand.number = -operand.number;
        return operand;
    }
    return binary(NodeKind::Arithmetic, "*", {NodeKind::Number, sign.span, {}, Integer::fixed(-1)}, std::move(operand));
}

Node ExpressionParser::postfix(Node operand) {
    Nesting nesting(*this);
    const std::size_t begin = operand.span.begin;
    while (operand.kind != NodeKind::Mnemonic) {
        Node outer;
        const bool isCallable = operand.kind != NodeKind::Number;
        if ((isCallable && (continuesWith("(") || continuesWith("["))) || continuesWith("{")) {
            outer = {NodeKind::Call, {}, std::string(m_tokens.peek().text)};
            outer.children = list(std::string_view(")]}").substr(std::string_view("([{").find(outer.text), 1));
        } else if (seesPointerStar()) {
            m_tokens.accept("const");
            m_tokens.take();
            outer = {NodeKind::Pointer};
        } else if (m_tokens.sees("const") && (m_tokens.sees(">", 1) || m_tokens.sees(",", 1))) {
            m_tokens.take();
            continue;
        } else if (isCallable && (m_tokens.accept(".") || m_tokens.accept("::"))) {
            m_tokens.accept("template");
            outer = name(NodeKind::Member, begin);
        } else {
            break;
        }
        nesting.deepen();
        outer.span = m_tokens.spanFrom(begin);
        outer.children.insert(outer.children.begin(), ungrouped(std::move(operand)));
        operand = std::move(outer);
    }
    return operand;
}

Node ExpressionParser::primary() {
    m_tokens.accept("typename");
    m_tokens.accept("const");
    const Token& token = m_tokens.peek();
    if (token.kind == TokenKind::Number || m_tokens.sees("?")) {
        return integer();
    }
    if (token.kind == TokenKind::Mnemonic) {
        return {NodeKind::Mnemonic, token.span, std::string(m_tokens.take().text)};
    }
    if (m_tokens.sees("(")) {
        return parenthesised();
    }
    m_tokens.accept("::");
    while (m_tokens.sees("::", 1) && std::ranges::count(namespaces, m_tokens.peek().text) > 0) {
        m_tokens.take();
        m_tokens.take();
    }
    if (m_tokens.peek().kind == TokenKind::Number) {
        return integer(); // cute::_8
    }
    if (m_tokens.peek().kind != TokenKind::Name) {
        m_tokens.fail("a number, a name or '('");
    }
    Node named = name(NodeKind::Name, token.span.begin);
    if (m_tokens.sees("|") && named.text.starts_with("M_")) {
        return mixedOffset(named);
    }
    const bool isAddress = (m_tokens.sees("[") && m_tokens.sees("(", 3)) || m_tokens.sees("_smem_ptr");
    return isAddress ? address(std::move(named)) : named;
}

/// After `gmem_ptr` in `gmem_ptr[16b](0x7f00)`, or after the swizzle in `Sw<3,4,3>_smem_ptr[16b](0x400)`.
Node ExpressionParser::address(Node named) {
    Node node{NodeKind::Address, named.span, named.text};
    if (m_tokens.accept("_smem_ptr")) {
        node.text = "smem_ptr";
        node.children.push_back(std::move(named));
    }
    m_tokens.expect("[", "and the width of an element");
    node.children.insert(
        node.children.begin(),
        {NodeKind::Number, {}, {}, m_tokens.expect(TokenKind::Number, "the width of an element").number});
    m_tokens.expect("]", "after the width");
    m_tokens.expect("(", "and an address");
    node.number = m_tokens.peek().number;

    for (int open = 1; open > 0; m_tokens.take()) {
        if (m_tokens.atEnd()) {
            m_tokens.fail("')'");
        }
        open += (m_tokens.sees("(") ? 1 : 0) - (m_tokens.sees(")") ? 1 : 0);
    }
    node.span = m_tokens.spanFrom(node.span.begin);
    return node;
}

/// After `M_0` in `M_0|(64&448)=64`.
Node ExpressionParser::mixedOffset(const Node& named) {
    Node node{NodeKind::Mixed};
    const auto numberAfter = [&](std::string_view symbols) {
        for (std::size_t i = 0; i < symbols.size(); ++i) {
            m_tokens.expect(symbols.substr(i, 1), "in a printed offset");
        }
        return Node{NodeKind::Number, {}, {}, m_tokens.expect(TokenKind::Number, "a number").number};
    };
    numberAfter("|(");
    node.children = {numberAfter("&"), numberAfter(")=")};
    node.span = m_tokens.spanFrom(named.span.begin);
    return node;
}

Node ExpressionParser::integer() {
    const std::size_t begin = m_tokens.peek().span.begin;
    Integer number = m_tokens.sees("?") ? unknown() : m_tokens.take().number;
    m_program.hasStaticMark = m_program.hasStaticMark || number.isStatic();
    while (m_tokens.accept("@")) {
        const Token& mode = m_tokens.expect(TokenKind::Number, "the number of a mode");
        number = number.withBasis(at(mode.span, [&] { return number.basis().inside(mode.number.value()); }));
    }
    return {NodeKind::Number, m_tokens.spanFrom(begin), {}, number};
}

/// `?`, `?{div=8}` or `?{i64 div=8}`.
Integer ExpressionParser::unknown() {
    m_tokens.take();
    std::int64_t divisor = 1;
    if (m_tokens.accept("{")) {
        if (!m_tokens.accept("i32")) {
            m_tokens.accept("i64");
        }
        if (m_tokens.accept("div")) {
            m_tokens.expect("=", "after 'div'");
            divisor = std::max<std::int64_t>(1, m_tokens.expect(TokenKind::Number, "a divisor").number.value());
        }
        m_tokens.expect("}", "to close the unknown integer");
    }
    return Integer::unknown(divisor);
}

Node ExpressionParser::name(NodeKind kind, std::size_t begin) {
    Node node{kind, {}, std::string(m_tokens.expect(TokenKind::Name, "a name").text)};
    if (continuesWith("<")) {
        node.children = list(">");
        for (Node& argument : node.children) {
            argument = ungrouped(std::move(argument));
        }
    }
    node.span = m_tokens.spanFrom(begin);
    return node;
}

Node ExpressionParser::parenthesised() {
    const std::size_t begin = m_tokens.peek().span.begin;
    const bool isStride = m_tokens.saw(":", 1);
    Node tuple{NodeKind::Tuple};
    tuple.children = list(")");
    tuple.span = m_tokens.spanFrom(begin);
    // A C cast: `(half_t*)pointer`, or `(int)8` as nvcc writes it.
    const Node* const only = tuple.children.size() == 1 ? &tuple.children.front() : nullptr;
    if (only != nullptr && (only->kind == NodeKind::Pointer || only->text == "int") && !m_tokens.peek().startsLine &&
        (m_tokens.peek().kind == TokenKind::Name || m_tokens.peek().kind == TokenKind::Number)) {
        Nesting nesting(*this);
        nesting.deepen();
        const Node operand = unary();
        return only->kind == NodeKind::Pointer ? *only : operand;
    }
    // `(8)` is CuTe's tuple of one. Around anything but a literal, parentheses only group.
    const bool holdsLiteral =
        only != nullptr && (only->kind == NodeKind::Number || only->kind == NodeKind::Tuple || only->text == "_");
    if (only != nullptr && !holdsLiteral && !isStride && !m_tokens.sees(":") && !m_tokens.saw(",", 2)) {
        Node inner = std::move(tuple.children.front());
        inner.span = tuple.span;
        return inner;
    }
    ++m_tuples;
    return tuple;
}

/// Takes the opening bracket, the expressions and `close`.
std::vector<Node> ExpressionParser::list(std::string_view close) {
    Nesting nesting(*this);
    nesting.deepen();
    const Token& open = m_tokens.take();
    ++m_openBrackets;
    std::vector<Node> items;
    while (!m_tokens.atEnd() && !m_tokens.sees(close)) {
        if (items.size() == longestList) {
            throw InputError(m_tokens.peek().span,
                             fmt::format("this list is past the limit of {} entries", longestList));
        }
        items.push_back(expression());
        if (!m_tokens.accept(",")) {
            break;
        }
    }
    if (!m_tokens.accept(close)) {
        if (m_tokens.peek().startsLine) {
            throw InputError(open.span, fmt::format("this '{}' is never closed", open.text),
                             m_tokens.atEnd() ? "the text ends too early" : fmt::format("a '{}' is missing", close));
        }
        m_tokens.fail(fmt::format("',' or '{}'", close));
    }
    --m_openBrackets;
    return items;
}

} // namespace warplens
