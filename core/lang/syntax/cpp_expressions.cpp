#include "core/lang/syntax/cpp_expressions.hpp"

#include "core/base/words.hpp"
#include "core/lang/syntax/printed_pointers.hpp"

#include <algorithm>
#include <array>

namespace warplens {
namespace {

constexpr Language cpp = Language::Cpp;

/// Pointers are opaque, so an address stands for what it is taken of.
Node addressOf(Node operand) {
    if (operand.kind != NodeKind::Index) {
        operand.isAddress = true;
        return operand;
    }
    // The length of a row of `a[i][j]` is not known.
    Node& array = operand.children[0];
    const bool isRow = array.kind == NodeKind::Index;
    Node address = binaryNode(Operator::Add, cpp, isRow ? addressOf(std::move(array)) : std::move(array),
                              isRow ? numberNode(Integer::unknown(), operand.span) : std::move(operand.children[1]));
    address.isAddress = true;
    return address;
}

/// Skips from after a kernel's `<<<` up to its arguments.
void skipLaunch(TokenStream& tokens) {
    while (!tokens.atEnd() && !(tokens.saw(">", 1) && tokens.saw(">", 3) && tokens.sees("("))) {
        tokens.take();
    }
}

} // namespace

Qualifiers qualifiersOf(const Token& token) {
    return {.isConst = token.is("const") || token.is("constexpr"),
            .isVolatile = token.is("volatile"),
            .isReference = token.is("&"),
            .areUncertain = token.is("&&")};
}

CppExpressions::CppExpressions(TokenStream& stream, const CppLookahead& lookahead, bool isProgram,
                               std::function<Node()> lambda, Commas commas)
    : ExpressionParser(stream, cpp, {.allowsColon = true}), m_lookahead(lookahead), m_isProgram(isProgram),
      m_lambda(std::move(lambda)), m_commas(commas) {}

bool CppExpressions::continues() const {
    return brackets.isOpen || !tokens.peek().startsLine || (m_isProgram && tokens.peek().indent > m_indent);
}

std::optional<ExpressionParser::Infix> CppExpressions::nextInfix() const {
    static constexpr auto table = std::to_array<Infix>({
        {"||", Operator::Or, 1},
        {"or", Operator::Or, 1},
        {"&&", Operator::And, 2},
        {"and", Operator::And, 2},
        {"|", Operator::BitOr, 3},
        {"^", Operator::BitXor, 4},
        {"&", Operator::BitAnd, 5},
        {"==", Operator::Equal, 6},
        {"!=", Operator::Unequal, 6},
        {"<", Operator::Less, 7},
        {"<=", Operator::LessOrEqual, 7},
        {">", Operator::Greater, 7},
        {">=", Operator::GreaterOrEqual, 7, 2},
        {"<<", Operator::ShiftLeft, 8},
        {">>", Operator::ShiftRight, 8, 2},
        {"+", Operator::Add, 9},
        {"-", Operator::Subtract, 9},
        {"*", Operator::Multiply, 10},
        {"/", Operator::Divide, 10},
        {"%", Operator::Remainder, 10},
    });
    const std::optional<Infix> found = infixAmong(table);
    if (!found) {
        return found;
    }
    const bool closesAngles = brackets.isAngles && tokens.sees(">") && found->op != Operator::GreaterOrEqual;
    const bool mayStartLine = m_isProgram ? !tokens.seesAny("- * &") : tokens.seesAny("+ * / %");
    const bool isArrow = !m_isProgram && tokens.sees("<") && tokens.seesAny("- --", 1) && !tokens.peek(1).isSpaced;
    const bool isWord = !m_isProgram && !brackets.isOpen && hasSeenLayout() && tokens.seesAny("and or");
    return closesAngles || isArrow || isWord || !(continues() || mayStartLine) ? std::nullopt : found;
}

Node CppExpressions::composition() {
    const auto seesLink = [&] { return tokens.sees("o") && !tokens.sees("=", 1); };
    Node node = layout();
    if (seesLink()) {
        node = nodeOf(NodeKind::Composition, cpp, std::move(node));
        while (seesLink()) {
            tokens.take();
            node.children.push_back(layout());
        }
        node.span = tokens.spanFrom(node.span.begin);
    }
    return node;
}

Node CppExpressions::expression() {
    Node node = composition();
    if (!tokens.sees("?") || (!m_isProgram && !continues() && tokens.seesAny(": {", 1))) {
        return node;
    }
    Nesting nesting(tokens);
    nesting.deepen();
    tokens.take();
    Node chosen = condition();
    tokens.expect(":", "and the value for when the condition is false");
    return nodeOf(NodeKind::Conditional, cpp, std::move(node), std::move(chosen), expression());
}

Node CppExpressions::condition() {
    const Scoped colon(brackets.allowsColon, false);
    return expression();
}

Node CppExpressions::templateArgument() {
    const Scoped enclosed(brackets, BracketContext{.isOpen = true, .isAngles = true});
    return expression();
}

Node CppExpressions::item() {
    Node node = expression();
    return tokens.accept("...") ? nodeOf(NodeKind::Splat, cpp, std::move(node)) : node;
}

Node CppExpressions::unary() {
    if (!tokens.sees(TokenKind::Symbol) ? !tokens.sees("not") : !tokens.seesAny("- + ! ~ & *")) {
        Qualifiers leading;
        for (std::size_t ahead = 0; tokens.seesAny(qualifiers, ahead); ++ahead) {
            leading = leading | qualifiersOf(tokens.peek(ahead));
        }
        Node node = postfix(primary());
        node.qualifiers = node.qualifiers | leading;
        return node;
    }
    Nesting nesting(tokens);
    nesting.deepen();
    const Token& sign = tokens.take();
    Node operand = unary();
    if (sign.is("&") || sign.is("+")) {
        return sign.is("+") ? operand : addressOf(std::move(operand));
    }
    if (sign.is("*")) {
        Node pointee = nodeOf(NodeKind::Dereference, cpp, std::move(operand));
        pointee.span.begin = sign.span.begin;
        return pointee;
    }
    const Operator other = sign.is("~") ? Operator::Complement : Operator::Not;
    return prefixed(sign.is("-") ? Operator::Negate : other, sign, std::move(operand));
}

/// Returns true before a `*`, `&` or `const` that ends a type, as in `static_cast<half_t const*>`.
bool CppExpressions::seesTypeSuffix() const {
    std::size_t end = 0;
    while (end < 4 && (tokens.seesAny("* & &&", end) || tokens.seesAny(qualifiers, end))) {
        ++end;
    }
    return end > 0 && tokens.seesAny("> ) , ;", end);
}

Node CppExpressions::withTypeSuffix(Node type) {
    const Token& suffix = tokens.take();
    if (suffix.is("*")) {
        return suffixed({NodeKind::Pointer}, std::move(type));
    }
    // A pointer's qualifiers are those of what it points at, so those of the pointer itself have no place.
    const bool isOfPointer = type.kind == NodeKind::Pointer && suffix.kind == TokenKind::Name;
    type.qualifiers = type.qualifiers | (isOfPointer ? Qualifiers{.areUncertain = true} : qualifiersOf(suffix));
    return type;
}

Node CppExpressions::call(Node callee) {
    Node outer{NodeKind::Call, {}, std::string(tokens.peek().text)};
    const Scoped inMaker(m_isInMaker, isAmong(callee.text, "make_shape make_stride make_coord make_tile make_step"));
    outer.children = list(outer.text == "(" ? ")" : "}", {.isOpen = true, .allowsColon = true});
    return suffixed(std::move(outer), std::move(callee));
}

Node CppExpressions::member(Node owner) {
    const bool isScoped = tokens.take().is("::");
    if (isScoped && tokens.sees(TokenKind::Number)) {
        return integer(); // This is a qualified static integer, such as `cute::_8`.
    }
    tokens.accept("template");
    Node outer = name();
    outer.kind = NodeKind::Member;
    outer.isScoped = isScoped;
    return suffixed(std::move(outer), std::move(owner));
}

Node CppExpressions::postfix(Node operand) {
    Nesting nesting(tokens);
    while (operand.kind != NodeKind::Mnemonic && (tokens.sees(TokenKind::Symbol) || tokens.seesAny(qualifiers))) {
        const bool isCallable = operand.kind != NodeKind::Number && !seesNextLayout() &&
                                (m_isProgram || brackets.isOpen || !tokens.peek().isSpaced ||
                                 operand.kind == NodeKind::Name || operand.kind == NodeKind::Member);
        if (continues() && (tokens.sees("{") || (isCallable && tokens.sees("(")))) {
            operand = call(std::move(operand));
        } else if (isCallable && continues() && tokens.sees("[")) {
            Node indices{NodeKind::Index};
            indices.children = list("]", {.isOpen = true});
            if (indices.children.size() > 1) {
                Node several{NodeKind::Tuple, {indices.children.front().span.begin, indices.children.back().span.end}};
                several.children = std::move(indices.children);
                indices.children = {std::move(several)};
            }
            indices.children.resize(1);
            operand = suffixed(std::move(indices), std::move(operand));
        } else if (tokens.sees("::") || (tokens.seesAny(". ->") && operand.kind != NodeKind::Number &&
                                         (isCallable || tokens.sees(".")) && !standsAlone())) {
            operand = member(std::move(operand));
        } else if (seesTypeSuffix()) {
            operand = withTypeSuffix(std::move(operand));
        } else if (tokens.accept("<<<")) {
            skipLaunch(tokens);
        } else {
            break;
        }
        nesting.deepen();
    }
    return operand;
}

/// Returns true before a layout that was printed straight after another.
bool CppExpressions::seesNextLayout() const {
    return !m_isProgram && !brackets.isOpen && hasSeenLayout() && tokens.sees("(") &&
           tokens.sees(":", tokens.afterBrackets(0).value_or(0));
}

/// Returns true before a full stop that ends a sentence which quotes a layout.
bool CppExpressions::standsAlone() const {
    return !m_isProgram && !brackets.isOpen && hasSeenLayout() && tokens.saw(")", 1) && tokens.peek(1).isSpaced;
}

Node CppExpressions::name() {
    if (!tokens.sees(TokenKind::Name)) {
        tokens.fail("a name");
    }
    const bool hasAngles = m_lookahead.hasAngles(0);
    Node node = leaf(NodeKind::Name);
    if (node.text == "sizeof" && tokens.accept("...")) {
        node.text = "sizeof...";
    } else if (hasAngles) {
        node.hasAngles = true;
        node.children = list(">", {.isOpen = true, .isAngles = true, .allowsColon = !m_isProgram});
        node.span = tokens.spanFrom(node.span.begin);
    }
    return node;
}

/// Parses a type of several words, such as `unsigned long int`, as one name.
Node CppExpressions::arithmeticType() {
    Node node = leaf(NodeKind::Name);
    std::string words = node.text;
    while (tokens.seesAny(typeWords) && !tokens.peek().startsLine) {
        words.append(" ").append(tokens.take().text);
    }
    node.span = tokens.spanFrom(node.span.begin);
    const bool isUnsigned = isAmong("unsigned", words);
    if (holds(words, "double")) {
        node.text = isAmong("long", words) ? "long double" : "double";
    } else if (words.find("long") != words.rfind("long")) {
        node.text = isUnsigned ? "unsigned long long" : "long long";
    } else if (words != node.text) {
        const std::string_view narrow = isAmong("short", words) ? "16" : "32";
        const std::string_view wide = isAmong("long", words) ? "64" : narrow;
        node.text = std::string(isUnsigned ? "uint" : "int").append(isAmong("char", words) ? "8" : wide).append("_t");
    }
    return node;
}

Node CppExpressions::type() {
    Nesting nesting(tokens);
    Node node = primary();
    if (node.text == "decltype") {
        node = call(std::move(node));
    }
    while (tokens.sees("::")) {
        nesting.deepen();
        node = member(std::move(node));
    }
    return node;
}

Node CppExpressions::primary() {
    while (tokens.seesAny("typename struct class ::") || tokens.seesAny(qualifiers)) {
        tokens.take();
    }
    switch (tokens.peek().kind) {
    case TokenKind::Number:
        return integer();
    case TokenKind::Real:
        return leaf(NodeKind::Real);
    case TokenKind::Mnemonic:
        return leaf(NodeKind::Mnemonic);
    case TokenKind::String: {
        Node text = leaf(NodeKind::String);
        while (tokens.sees(TokenKind::String) && continues()) {
            text.text += tokens.take().text;
        }
        return text;
    }
    case TokenKind::Name:
        if (tokens.seesAny("true false")) {
            const Token& truth = tokens.take();
            Node node = numberNode(Integer::dynamic(truth.is("true") ? 1 : 0), truth.span);
            node.numberType = NumberType::Bool;
            return node;
        }
        if (seesDslTensor(tokens)) {
            return parseDslTensor(tokens, [&] {
                const Scoped enclosed(brackets, BracketContext{.isOpen = true, .isAngles = true, .allowsColon = true});
                return expression();
            });
        }
        return tokens.seesAny(typeWords) ? arithmeticType() : withPrintedPointer(tokens, name());
    default:
        break;
    }
    if (tokens.sees("{")) {
        Node braces{NodeKind::List, tokens.peek().span};
        braces.children = list("}", {.isOpen = true});
        braces.span = tokens.spanFrom(braces.span.begin);
        return braces;
    }
    if (tokens.sees("[")) {
        return m_lambda();
    }
    if (!tokens.seesAny("( ?")) {
        tokens.fail("a number, a name or '('");
    }
    return tokens.sees("?") ? integer() : parenthesised();
}

/// Returns true if the `(type)` just taken is a cast, as in `(half_t*)pointer` or nvcc's `(int)8`.
bool CppExpressions::seesCastOf(const Node& type) const {
    const bool isSurelyType = type.kind == NodeKind::Pointer ||
                              isAmong(type.text.substr(type.text.rfind(' ') + 1), typeWords) ||
                              type.text.ends_with("_t");
    if (!continues() || (!isSurelyType && type.kind != NodeKind::Name && type.kind != NodeKind::Member)) {
        return false;
    }
    return (tokens.sees(TokenKind::Name) && !tokens.seesAny("o and or")) || tokens.sees(TokenKind::Number) ||
           tokens.sees(TokenKind::Real) || (isSurelyType && tokens.seesAny("( - & ~"));
}

Node CppExpressions::parenthesised() {
    const std::size_t begin = tokens.peek().span.begin;
    const bool followsOperator = brackets.isAngles || tokens.sawAny("+ - * / % << > < ? == &");
    const bool isStride = tokens.saw(":", 1) && brackets.allowsColon && !m_isProgram;
    Node tuple{NodeKind::Tuple};
    tuple.children = list(")", {.isOpen = true, .allowsColon = true});
    tuple.span = tokens.spanFrom(begin);
    const bool hasBraces = std::ranges::any_of(
        tuple.children, [](const Node& item) { return item.kind == NodeKind::Call && item.text == "{"; });
    if (tuple.children.size() > 1 &&
        (m_commas == Commas::Everywhere || (m_isInMaker && (hasBraces || m_commas == Commas::InMakers)))) {
        tuple.kind = NodeKind::Comma;
        return tuple;
    }
    if (tuple.children.size() != 1 || tokens.saw(",", 2)) {
        m_hasSeenTuple = true;
        return withTuples(std::move(tuple));
    }
    Node& only = tuple.children.front();
    if (seesCastOf(only)) {
        Nesting nesting(tokens);
        nesting.deepen();
        Node cast = nodeOf(NodeKind::Cast, cpp, std::move(only), unary());
        cast.span.begin = begin;
        return cast;
    }
    // `(8)` is CuTe's tuple of one. Around anything but a literal, parentheses only group.
    const bool holdsLiteral = only.kind == NodeKind::Number || only.kind == NodeKind::Tuple ||
                              only.kind == NodeKind::Group || only.text == "_";
    if (!holdsLiteral && !isStride && !(tokens.sees(":") && brackets.allowsColon)) {
        only.span = only.kind == NodeKind::Name ? only.span : tuple.span;
        return std::move(only);
    }
    const bool isGroup = m_isProgram || followsOperator || nextInfix() || tokens.sees(".");
    m_hasSeenTuple = m_hasSeenTuple || !isGroup;
    tuple.kind = isGroup ? NodeKind::Group : NodeKind::Tuple;
    return tuple;
}

} // namespace warplens
