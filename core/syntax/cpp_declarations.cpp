// The declarations of C++: aliases, variables, functions, structs, and templates of any of them.

#include "core/syntax/cpp_parser.hpp"

namespace warplens {
namespace {

std::shared_ptr<const Signature> shared(Signature signature) {
    return std::make_shared<const Signature>(std::move(signature));
}

Node lastNameOf(const Node& qualified) {
    const std::size_t length = std::min(qualified.text.size(), qualified.span.end - qualified.span.begin);
    const std::size_t begin = qualified.kind == NodeKind::Name ? qualified.span.begin : qualified.span.end - length;
    Node name = qualified;
    name.span = {begin, begin + length};
    if (name.kind == NodeKind::Member) {
        name.kind = NodeKind::Name;
        name.children.erase(name.children.begin());
    }
    return name;
}

} // namespace

void CppParser::skipSpecifiers() {
    for (std::size_t length = m_lookahead.specifierLength(); length > 0; length = m_lookahead.specifierLength()) {
        m_tokens.skip(length);
    }
}

bool CppParser::declaration(Statements& out) {
    Signature signature;
    while (m_tokens.sees("template") && m_tokens.sees("<", 1)) {
        m_tokens.take();
        signature.isTemplate = true;
        std::ranges::move(parameters(true), std::back_inserter(signature.templateParameters));
    }
    const std::size_t start = m_tokens.position();
    skipSpecifiers();
    const bool isRecord = m_tokens.seesAny("struct class union") && !m_tokens.seesAny("* &", 2);
    const bool isConstructor =
        m_isInRecord && (m_tokens.seesAny("~ operator") || (m_tokens.sees("(", 1) && !m_tokens.sees("decltype")));
    if (m_tokens.seesAny("using typedef")) {
        alias(out, std::move(signature));
    } else if (m_tokens.sees("namespace") || (m_tokens.sees("{") && m_tokens.position() > start)) {
        out.push_back(scope());
    } else if (m_tokens.sees("enum")) {
        enumeration(out);
    } else if (isRecord) {
        out.push_back(record(std::move(signature)));
    } else if (isConstructor || m_tokens.seesAny("template concept")) {
        static_cast<void>(skipCppStatement(m_tokens, m_tokens.position() + 1));
    } else if (m_lookahead.seesDeclaration()) {
        declarators(out, std::move(signature));
    } else {
        if (signature.isTemplate) {
            m_tokens.fail("what the template declares");
        }
        return false;
    }
    return true;
}

Node CppParser::pointersTo(Node type) {
    while (m_tokens.seesAny("* & &&") || m_lookahead.specifierLength() > 0) {
        if (m_tokens.sees("*") && type.kind != NodeKind::Pointer) {
            type = nodeOf(NodeKind::Pointer, Language::Cpp, std::move(type));
        }
        m_tokens.skip(std::max<std::size_t>(m_lookahead.specifierLength(), 1));
    }
    return type;
}

Parameter CppParser::parameter(bool isOfTemplate) {
    Parameter parsed;
    const bool isConstant = m_tokens.sees("const");
    if (isOfTemplate && m_tokens.accept("template")) {
        static_cast<void>(parameters(true));
    }
    if (isOfTemplate && m_tokens.seesAny("typename class") && !m_tokens.seesAny(":: <", 2)) {
        m_tokens.take();
    } else if (!m_tokens.sees("...")) {
        skipSpecifiers();
        parsed.type = pointersTo(m_expressions.type());
    }
    parsed.isReference = m_tokens.saw("&", 1) && !isConstant && !m_tokens.saw("const", 2);
    parsed.isPack = m_tokens.accept("...");
    if (m_tokens.sees(TokenKind::Name)) {
        if (!parsed.type.isAbsent()) {
            m_lookahead.declareVariable(m_tokens.peek().text);
        }
        parsed.span = m_tokens.peek().span;
        parsed.name = m_tokens.take().text;
    }
    while (m_tokens.seesAny("( [")) {
        m_tokens.skipBrackets();
    }
    if (m_tokens.accept("=")) {
        parsed.fallback = isOfTemplate ? m_expressions.templateArgument() : m_expressions.expression();
    }
    return parsed;
}

std::vector<Parameter> CppParser::parameters(bool isOfTemplate) {
    Nesting nesting(m_tokens);
    nesting.deepen();
    const std::string_view close = isOfTemplate ? ">" : ")";
    m_tokens.take();
    m_tokens.skip(m_tokens.sees("void") && m_tokens.sees(")", 1) ? 1 : 0);
    std::vector<Parameter> list;
    while (!m_tokens.sees(close)) {
        list.push_back(parameter(isOfTemplate));
        if (!m_tokens.accept(",")) {
            break;
        }
    }
    m_tokens.expect(close, "after the parameters");
    return list;
}

void CppParser::alias(Statements& out, Signature signature) {
    Statement parsed{.kind = StatementKind::Declaration, .namesType = true};
    if (m_tokens.take().is("typedef")) {
        parsed.value = pointersTo(m_expressions.type());
        parsed.target = m_expressions.name();
    } else if (m_tokens.accept("namespace")) {
        parsed = {.kind = StatementKind::Using, .value = m_expressions.type()};
    } else if (m_tokens.sees("=", 1)) {
        if (signature.isTemplate) {
            m_lookahead.declareTemplate(m_tokens.peek().text);
            parsed.signature = shared(std::move(signature));
        }
        parsed.target = m_expressions.name();
        m_tokens.take();
        parsed.value = m_expressions.expression();
    } else {
        parsed.value = m_expressions.type();
        if (parsed.value.kind != NodeKind::Member) {
            m_tokens.fail("'=' and a type");
        }
        parsed.target = lastNameOf(parsed.value);
        parsed.isAside = true;
    }
    endStatement();
    out.push_back(std::move(parsed));
}

/// `namespace a::b { … }`, `namespace a = b;`, or the braces of `extern "C"`.
Statement CppParser::scope() {
    Nesting nesting(m_tokens);
    nesting.deepen();
    Statement parsed{StatementKind::Namespace};
    m_tokens.skip(m_tokens.seesAny("namespace ::") ? 1 : 0);
    if (m_tokens.sees(TokenKind::Name)) {
        parsed.target = m_expressions.name();
    }
    if (m_tokens.accept("=")) {
        parsed.kind = StatementKind::Declaration;
        parsed.value = m_expressions.type();
        parsed.isAside = true;
    } else if (m_tokens.sees("::")) {
        parsed.body.push_back(scope());
    } else {
        parsed.body = braces(false);
    }
    return parsed;
}

Statement CppParser::record(Signature signature) {
    Statement parsed{StatementKind::Record};
    m_tokens.take();
    skipSpecifiers();
    if (m_tokens.sees(TokenKind::Name)) {
        if (signature.isTemplate) {
            m_lookahead.declareTemplate(m_tokens.peek().text);
        }
        parsed.target = lastNameOf(m_expressions.type());
    }
    m_tokens.accept("final");
    while (m_tokens.accept(signature.bases.empty() ? ":" : ",")) {
        while (m_tokens.seesAny("public private protected virtual")) {
            m_tokens.take();
        }
        signature.bases.push_back(m_expressions.type());
    }
    parsed.signature = shared(std::move(signature));
    parsed.isAside = !m_tokens.sees("{");
    if (!parsed.isAside) {
        parsed.body = braces(true);
    }
    // What it declares after its body is storage.
    while (!m_tokens.peek().startsLine && !m_tokens.seesAny("; }")) {
        m_tokens.take();
    }
    return parsed;
}

void CppParser::enumeration(Statements& out) {
    m_tokens.take();
    const bool isScoped = m_tokens.accept("class") || m_tokens.accept("struct");
    Statement parsed{StatementKind::Namespace};
    parsed.target = m_tokens.sees(TokenKind::Name) ? m_expressions.name() : Node();
    if (m_tokens.accept(":")) {
        static_cast<void>(m_expressions.type());
    }
    m_tokens.expect("{", "and the names of the enumeration");
    Node next = numberNode(Integer::dynamic(0), m_tokens.peek().span);
    while (m_tokens.sees(TokenKind::Name)) {
        m_lookahead.declareVariable(m_tokens.peek().text);
        const Node name = m_expressions.name();
        Node value = m_tokens.accept("=") ? m_expressions.expression() : next;
        parsed.body.push_back({.kind = StatementKind::Declaration,
                               .span = m_tokens.spanFrom(name.span.begin),
                               .target = name,
                               .type = {NodeKind::Name, name.span, "int64_t"},
                               .value = std::move(value),
                               .isAside = true});
        next = binaryNode(Operator::Add, Language::Cpp, name, numberNode(Integer::dynamic(1), name.span));
        m_tokens.accept(",");
    }
    m_tokens.expect("}", "to end the enumeration");
    const Node name = parsed.target;
    out.push_back(std::move(parsed));
    if (!isScoped && !name.isAbsent()) {
        out.push_back({.kind = StatementKind::Using, .value = name});
    }
}

Node CppParser::declaredName() {
    if (m_tokens.sees("operator")) {
        Node name = m_expressions.name();
        do {
            name.text += m_tokens.take().text;
        } while (!m_tokens.atEnd() && !m_tokens.sees("("));
        return name;
    }
    if (!m_tokens.sees("[")) {
        return m_tokens.sees(TokenKind::Name) ? m_expressions.type() : m_expressions.name();
    }
    Node names{NodeKind::Tuple, m_tokens.take().span};
    do {
        m_lookahead.declareVariable(m_tokens.peek().text);
        names.children.push_back(m_expressions.name());
    } while (m_tokens.accept(","));
    m_tokens.expect("]", "after the names");
    return names;
}

/// After a declared name: parameters, and not the arguments of a constructor.
bool CppParser::seesFunction() const {
    const std::optional<std::size_t> end = m_tokens.sees("(") ? m_tokens.afterBrackets(0) : std::nullopt;
    if (!end) {
        return false;
    }
    const std::size_t afterFirst = m_lookahead.afterType(1).value_or(0);
    const bool namesParameter =
        afterFirst > 0 && (m_tokens.sees(TokenKind::Name, afterFirst) ||
                           (m_tokens.seesAny("* &", afterFirst) && !m_lookahead.isVariable(m_tokens.peek(1).text)));
    return m_isInRecord || *end == 2 || namesParameter || m_tokens.seesAny("{ const noexcept -> requires", *end);
}

Statement CppParser::variable(Node type, Node name) {
    Statement parsed{.kind = StatementKind::Declaration, .target = std::move(name)};
    const bool isArray = m_tokens.sees("[");
    while (m_tokens.sees("[") || m_lookahead.specifierLength() > 0) {
        m_tokens.skip(m_tokens.afterBrackets(0).value_or(std::max<std::size_t>(m_lookahead.specifierLength(), 1)));
    }
    if (m_tokens.accept(":")) {
        static_cast<void>(m_expressions.condition());
    }
    const bool isList = isArray || type.text == "array";
    const bool assigns = m_tokens.accept("=");
    if ((m_tokens.sees("{") && !isList) || (!assigns && m_tokens.sees("("))) {
        parsed.value = m_expressions.call(type);
        if (type.text == "auto" && parsed.value.children.size() == 2) {
            parsed.value = Node(parsed.value.children.back());
        }
    } else if (assigns || m_tokens.sees("{")) {
        parsed.value = m_expressions.expression();
    }
    parsed.isAside = parsed.value.isAbsent() && (m_isNested || isArray);
    if (isArray) {
        parsed.type = parsed.value.isAbsent() ? nodeOf(NodeKind::Pointer, Language::Cpp, std::move(type)) : Node();
    } else {
        parsed.type = std::move(type);
    }
    return parsed;
}

void CppParser::declarators(Statements& out, Signature signature) {
    const Node base = m_expressions.type();
    do {
        Node type = pointersTo(base);
        const bool isReference = m_tokens.saw("&", 1);
        const std::string_view word = m_tokens.peek().text;
        Node name = declaredName();
        if (seesFunction()) {
            out.push_back(function(std::move(type), std::move(name), std::move(signature)));
            return;
        }
        out.push_back(variable(std::move(type), name.kind == NodeKind::Tuple ? name : lastNameOf(name)));
        m_changes.declare(out.back(), isReference);
        if (signature.isTemplate) {
            m_lookahead.declareTemplate(word);
            out.back().signature = shared(signature);
        } else {
            m_lookahead.declareVariable(word);
        }
    } while (m_tokens.accept(","));
    endStatement();
}

Statement CppParser::function(Node type, Node name, Signature signature) {
    Statement parsed{.kind = StatementKind::Function, .type = std::move(type)};
    if (name.kind == NodeKind::Member) {
        signature.bases.push_back(name.children.front());
    }
    parsed.target = lastNameOf(name);
    if (m_tokens.sees("(")) {
        signature.parameters = parameters(false);
    }
    while (!m_tokens.atEnd() && !m_tokens.seesAny("{ ; }")) {
        if (m_tokens.accept("->")) {
            parsed.type = m_expressions.type();
        } else {
            m_tokens.skipBrackets();
        }
    }
    parsed.signature = shared(std::move(signature));
    parsed.isAside = !m_tokens.sees("{");
    if (!parsed.isAside) {
        parsed.body = braces(false);
    }
    return parsed;
}

Node CppParser::lambda() {
    Node node{NodeKind::Lambda, m_tokens.peek().span, m_tokens.sees("&", 1) ? "&" : ""};
    const std::size_t afterCaptures = m_tokens.afterBrackets(0).value_or(0);
    if (!m_tokens.seesAny("( { < constexpr mutable __device__", afterCaptures)) {
        m_tokens.fail("a number, a name or '('");
    }
    m_tokens.skip(afterCaptures);
    skipSpecifiers();
    Signature signature;
    if (m_tokens.sees("<")) {
        signature.templateParameters = parameters(true);
    }
    node.lambda =
        std::make_shared<const Statement>(function({}, {NodeKind::Name, node.span, "lambda"}, std::move(signature)));
    node.span = m_tokens.spanFrom(node.span.begin);
    return node;
}

} // namespace warplens
