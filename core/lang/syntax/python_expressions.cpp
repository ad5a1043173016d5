#include "core/lang/syntax/python_expressions.hpp"

#include "core/base/scoped.hpp"
#include "core/base/words.hpp"
#include "core/lang/syntax/arithmetic.hpp"

#include <array>

namespace warplens {
namespace {

constexpr int comparing = 4; ///< The precedence of comparisons.

constexpr WordList pythonKeywords = "if else elif for in while def class return import from as with try except "
                                    "finally and or not is pass raise assert yield";

/// Returns true for a comprehension whose element is `key: value`.
bool makesEntries(const Node& comprehension) {
    const Node& element = comprehension.children.front();
    const bool hasInnerLoop =
        element.kind == NodeKind::Splat && element.children.front().kind == NodeKind::Comprehension;
    return hasInnerLoop ? makesEntries(element.children.front()) : element.kind == NodeKind::Slice;
}

/// Returns true if the annotation is one of the DSL's tuples of integers, or a union with one.
bool allowsIntTuple(const Node& annotation) {
    const bool isUnion = annotation.kind == NodeKind::Index
                             ? isAmong(annotation.children.front().text, "Optional Union")
                             : annotation.kind == NodeKind::Binary || annotation.kind == NodeKind::Tuple;
    return isUnion ? std::ranges::any_of(annotation.children, allowsIntTuple)
                   : isAmong(annotation.text, "Shape Stride Coord Tile IntTuple");
}

} // namespace

bool isConstexprAnnotation(const Node& annotation) {
    // The annotation may be in quotes, and Triton writes the word in lower case.
    const std::string& text = (annotation.kind == NodeKind::Index ? annotation.children.front() : annotation).text;
    return holds(text, "Constexpr") || holds(text, "constexpr");
}

std::string PythonExpressions::mangled(std::string_view name) const {
    const std::size_t start = m_className.find_first_not_of('_');
    const bool isPrivate = name.starts_with("__") && !name.ends_with("__") && start != std::string::npos;
    return (isPrivate ? "_" + m_className.substr(start) : "") + std::string(name);
}

bool PythonExpressions::continuesWith(std::string_view word) const {
    return tokens.sees(word) && (brackets.isOpen || !tokens.peek().startsLine);
}

std::optional<ExpressionParser::Infix> PythonExpressions::nextInfix() const {
    static constexpr auto table = std::to_array<Infix>({
        {"or", Operator::Or, 1},
        {"and", Operator::And, 2},
        {"==", Operator::Equal, comparing},
        {"!=", Operator::Unequal, comparing},
        {"is", Operator::Is, comparing},
        {"in", Operator::In, comparing},
        {"not", Operator::NotIn, comparing, 2},
        {"<", Operator::Less, comparing},
        {"<=", Operator::LessOrEqual, comparing},
        {">", Operator::Greater, comparing},
        {">=", Operator::GreaterOrEqual, comparing, 2},
        {"|", Operator::BitOr, 5},
        {"^", Operator::BitXor, 6},
        {"&", Operator::BitAnd, 7},
        {"<<", Operator::ShiftLeft, 8},
        {">>", Operator::ShiftRight, 8, 2},
        {"+", Operator::Add, 9},
        {"-", Operator::Subtract, 9},
        {"*", Operator::Multiply, 10},
        {"/", Operator::RealDivide, 10},
        {"//", Operator::FloorDivide, 10},
        {"%", Operator::FloorRemainder, 10},
    });
    if (!brackets.isOpen && tokens.peek().startsLine) {
        return std::nullopt;
    }
    return tokens.sees("is") && tokens.sees("not", 1) ? Infix{"is", Operator::IsNot, comparing, 2} : infixAmong(table);
}

Node PythonExpressions::combine(Operator op, Node left, Node right) {
    // `a < b < c` is `a < b and b < c`. Only such a chain has an `and` to the left of a comparison.
    const Node& last = left.op == Operator::And ? left.children.back() : left;
    if (isComparison(op) && isComparison(last.op)) {
        Node next = binaryNode(op, Language::Python, last.children.back(), std::move(right));
        return binaryNode(Operator::And, Language::Python, std::move(left), std::move(next));
    }
    return binaryNode(op, Language::Python, std::move(left), std::move(right));
}

Node PythonExpressions::expression() {
    if (tokens.sees("lambda")) {
        return lambda();
    }
    Node node = layout();
    if (!continuesWith("if")) {
        return node;
    }
    Nesting nesting(tokens);
    nesting.deepen();
    tokens.take();
    Node condition = infix(0);
    tokens.expect("else", "and the value for when the condition is false");
    const std::size_t begin = node.span.begin;
    Node choice = nodeOf(NodeKind::Conditional, Language::Python, std::move(condition), std::move(node), expression());
    choice.span.begin = begin;
    return choice;
}

Node PythonExpressions::starred() {
    if (!tokens.seesAny("* **")) {
        return expression();
    }
    const std::string stars(tokens.take().text);
    Node splat = nodeOf(NodeKind::Splat, Language::Python, infix(0));
    splat.text = stars;
    return splat;
}

Node PythonExpressions::expressions() {
    Node first = starred();
    if (!continuesWith(",")) {
        return first;
    }
    Node tuple = nodeOf(NodeKind::Tuple, Language::Python, std::move(first));
    while (tokens.accept(",") && !tokens.peek().startsLine && !tokens.seesAny("= : ;")) {
        tuple.children.push_back(starred());
    }
    tuple.span = tokens.spanFrom(tuple.span.begin);
    return tuple;
}

Node PythonExpressions::loopTarget() {
    Node tuple = nodeOf(NodeKind::Tuple, Language::Python, infix(comparing + 1));
    while (tokens.accept(",")) {
        tuple.children.push_back(infix(comparing + 1));
    }
    tokens.expect("in", "after the names of the loop");
    return tuple.children.size() == 1 ? std::move(tuple.children.front()) : tuple;
}

std::vector<Parameter> PythonExpressions::parameters(std::string_view close) {
    const Scoped enclosed(brackets, BracketContext{.isOpen = true});
    std::vector<Parameter> list;
    while (!tokens.accept(close)) {
        Parameter parsed{.isPack = tokens.accept("*")};
        parsed.takesKeywords = tokens.accept("**") || tokens.accept("/");
        if (!tokens.seesAny(", )")) {
            parsed.span = tokens.peek().span;
            parsed.name = mangled(tokens.expect(TokenKind::Name, "a parameter").text);
        }
        if (close != ":" && tokens.accept(":")) {
            // Only the DSL's run-time integers say something about a parameter that has no value.
            const Node annotation = expression();
            const bool isNamed = annotation.kind == NodeKind::Name || annotation.kind == NodeKind::Member;
            parsed.type =
                isNamed && isAmong(annotation.text, "Int16 Int32 Int64 Uint16 Uint32 Uint64") ? annotation : Node();
            parsed.keepsStatic = isConstexprAnnotation(annotation) || allowsIntTuple(annotation);
        }
        if (tokens.accept("=")) {
            parsed.fallback = expression();
        }
        if (!parsed.name.empty()) {
            list.push_back(std::move(parsed));
        }
        if (!tokens.sees(close)) {
            tokens.expect(",", "between the parameters");
        }
    }
    return list;
}

Node PythonExpressions::lambda() {
    Nesting nesting(tokens);
    nesting.deepen();
    Node node = leaf(NodeKind::Lambda);
    Statement function{.kind = StatementKind::Function, .target = node};
    function.signature = std::make_shared<const Signature>(Signature{.parameters = parameters(":")});
    function.body.push_back({.kind = StatementKind::Return, .value = expression(), .isAuxiliary = true});
    node.lambda = std::make_shared<const Statement>(std::move(function));
    node.span = tokens.spanFrom(node.span.begin);
    return node;
}

/// Parses an index, a slice of a tuple, or an entry of a dictionary. In these places `:` does not make a layout.
Node PythonExpressions::slice() {
    const std::size_t begin = tokens.peek().span.begin;
    const auto bound = [&] { return tokens.seesAny(": , ]") ? Node() : starred(); };
    Node first = bound();
    if (!tokens.sees(":")) {
        return first;
    }
    Node node = nodeOf(NodeKind::Slice, Language::Python, std::move(first));
    while (node.children.size() < 3) {
        node.children.push_back(tokens.accept(":") ? bound() : Node());
    }
    node.span = tokens.spanFrom(begin);
    return node;
}

Node PythonExpressions::comprehension(Node element) {
    Nesting nesting(tokens);
    nesting.deepen();
    tokens.take();
    Node target = loopTarget();
    Node items = infix(0);
    Node filter = tokens.accept("if") ? infix(0) : Node();
    if (tokens.sees("for")) {
        element = nodeOf(NodeKind::Splat, Language::Python, comprehension(std::move(element)));
    }
    Node node = nodeOf(NodeKind::Comprehension, Language::Python, std::move(element), std::move(target),
                       std::move(items), std::move(filter));
    node.span = tokens.spanFrom(node.span.begin);
    return node;
}

Node PythonExpressions::item() {
    if (tokens.sees(TokenKind::Name) && tokens.sees("=", 1)) {
        Node keyword = leaf(NodeKind::Keyword);
        tokens.take();
        keyword.children.push_back(expression());
        return keyword;
    }
    Node node = brackets.allowsColon ? starred() : slice();
    return tokens.sees("for") ? comprehension(std::move(node)) : std::move(node);
}

Node PythonExpressions::unary() {
    Nesting nesting(tokens);
    if (tokens.seesAny("- + ~ not")) {
        nesting.deepen();
        const Token& sign = tokens.take();
        if (sign.is("not")) {
            return prefixed(Operator::Not, sign, infix(comparing));
        }
        return sign.is("+") ? unary() : prefixed(sign.is("-") ? Operator::Negate : Operator::Complement, sign, unary());
    }
    Node base = postfix(primary());
    if (!tokens.accept("**")) {
        return base;
    }
    nesting.deepen();
    return binaryNode(Operator::Power, Language::Python, std::move(base), unary());
}

Node PythonExpressions::postfix(Node operand) {
    Nesting nesting(tokens);
    while (continuesWith("(") || continuesWith("[") || continuesWith(".")) {
        Node outer;
        if (tokens.accept(".")) {
            outer = {NodeKind::Member, {}, mangled(tokens.expect(TokenKind::Name, "a name").text)};
        } else if (tokens.sees("(")) {
            outer = {NodeKind::Call, {}, "(", {}, list(")", {.isOpen = true, .allowsColon = true})};
        } else {
            const std::size_t begin = tokens.peek().span.begin;
            Node indices{
                .kind = NodeKind::Tuple, .children = list("]", {.isOpen = true}), .language = Language::Python};
            indices.span = tokens.spanFrom(begin);
            const bool isSingle = indices.children.size() == 1 && !tokens.saw(",", 2);
            outer = nodeOf(NodeKind::Index, Language::Python, std::move(isSingle ? indices.children.front() : indices));
        }
        operand = suffixed(std::move(outer), std::move(operand));
        nesting.deepen();
    }
    return operand;
}

/// Adds what stands in the braces of an f-string to its children, as far as that is an expression.
void PythonExpressions::addPlaceholders(Node& string, std::string_view format) const {
    for (std::size_t open = format.find('{'); open != std::string_view::npos; open = format.find('{', open + 2)) {
        const std::string_view inside = format.substr(open + 1, format.find_first_of("{}", open + 1) - open - 1);
        std::vector<Token> words = tokenize(m_text, inside, Language::Python);
        makeBareIntegersStatic(words);
        if (words.front().kind != TokenKind::Name) {
            continue;
        }
        TokenStream stream(words);
        try {
            string.children.push_back(PythonExpressions(stream, m_text).expression());
        } catch (const InputError& error) {
            string.children.push_back(brokenNode(error.diagnostic(), string.span));
            return;
        }
    }
}

Node PythonExpressions::strings() {
    Node string{.kind = NodeKind::String, .span = tokens.peek().span, .language = Language::Python};
    do {
        const Token& token = tokens.take();
        string.text += token.text;
        if (token.kind == TokenKind::Format) {
            addPlaceholders(string, token.text);
        }
    } while ((tokens.sees(TokenKind::String) || tokens.sees(TokenKind::Format)) &&
             (brackets.isOpen || !tokens.peek().startsLine));
    string.span = tokens.spanFrom(string.span.begin);
    return string;
}

Node PythonExpressions::bracketed() {
    const Token& open = tokens.peek();
    Node node{.kind = open.is("(") ? NodeKind::Tuple : NodeKind::List, .language = Language::Python};
    const std::string_view close = open.is("[") ? "]" : "}";
    node.children = list(open.is("(") ? ")" : close, {.isOpen = true, .allowsColon = open.is("(")});
    node.span = tokens.spanFrom(open.span.begin);
    const NodeKind first = node.children.empty() ? NodeKind::Absent : node.children.front().kind;
    if (first == NodeKind::Comprehension && open.is("{") == makesEntries(node.children.front())) {
        node.children.front().text = open.text;
        return std::move(node.children.front());
    }
    if (first == NodeKind::Comprehension) {
        return brokenNode({"a comprehension is understood only for a list, a tuple or a dictionary"}, node.span);
    }
    if (open.is("{")) {
        const bool hasKeys =
            first == NodeKind::Slice || first == NodeKind::Absent || node.children.front().text == "**";
        node.kind = hasKeys ? NodeKind::Dictionary : NodeKind::Set;
    } else if (open.is("(") && node.children.size() == 1 && !tokens.saw(",", 2)) {
        node.kind = NodeKind::Group;
    }
    return node;
}

Node PythonExpressions::primary() {
    if (tokens.sees(TokenKind::Number) || tokens.sees("?")) {
        return integer();
    }
    if (tokens.sees(TokenKind::String) || tokens.sees(TokenKind::Format)) {
        return strings();
    }
    if (tokens.seesAny("True False")) {
        const Token& truth = tokens.take();
        Node node = numberNode(Integer::fixed(truth.is("True") ? 1 : 0), truth.span);
        node.numberType = NumberType::Bool;
        return node;
    }
    if (tokens.seesAny("( [ {")) {
        return bracketed();
    }
    if (tokens.sees(TokenKind::Real) || tokens.sees("...")) {
        return leaf(tokens.sees("...") ? NodeKind::String : NodeKind::Real);
    }
    if (!tokens.sees(TokenKind::Name) || tokens.seesAny(pythonKeywords)) {
        tokens.fail("a number, a name or '('");
    }
    Node name = leaf(NodeKind::Name);
    name.text = mangled(name.text);
    return name;
}

} // namespace warplens
