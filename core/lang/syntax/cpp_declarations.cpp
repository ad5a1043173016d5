// The declarations of C++: aliases, variables, functions, structs, and templates of any of them.

#include "core/base/words.hpp"
#include "core/lang/syntax/cpp_parser.hpp"

#include <algorithm>
#include <set>

namespace warplens {
namespace {

std::shared_ptr<const Signature> shared(Signature signature) {
    return std::make_shared<const Signature>(std::move(signature));
}

/// Takes the value away from a variable whose later changes could not be followed correctly.
void doubtVariable(Statement& variable, const Node& type, bool isInside) {
    if (variable.type.kind == NodeKind::Broken) {
        variable.value = variable.type;
    } else if (variable.isStatic && isInside) {
        variable.value = brokenNode({"a static variable keeps its value between calls, which is not followed"},
                                    variable.target.span);
    } else if (variable.qualifiers.isArray && isAmong(type.text, "bool short int8_t uint8_t int16_t uint16_t")) {
        variable.value = brokenNode({"an array of integers narrower than int is followed only if it is const"},
                                    variable.target.span);
    }
}

/// Each number of an array's initialiser takes the type of the elements.
void convertItems(Node& list, const Node& type) {
    for (Node& item : list.children) {
        if (item.kind == NodeKind::List) {
            convertItems(item, type);
        } else if (item.kind != NodeKind::Splat) {
            const Span span = item.span;
            item = nodeOf(NodeKind::Cast, Language::Cpp, type, std::move(item));
            item.span = span;
        }
    }
}

} // namespace

CppParser::Specifiers CppParser::skipSpecifiers() {
    Specifiers found{.begin = m_tokens.peek().span.begin};
    for (std::size_t length = m_lookahead.specifierLength(); length > 0; length = m_lookahead.specifierLength()) {
        found.qualifiers = found.qualifiers | qualifiersOf(m_tokens.peek());
        found.isStatic = found.isStatic || m_tokens.sees("static");
        const bool isUnused = m_tokens.sees("maybe_unused", 2) || m_tokens.sees("nodiscard", 2);
        m_record.isIrregular = m_record.isIrregular || (m_isInRecord && m_tokens.sees("virtual"));
        found.storage.isIrregular =
            found.storage.isIrregular || (m_tokens.seesAny("[ __attribute__ __declspec") && !isUnused);
        const std::size_t end = m_tokens.position() + length;
        if (m_tokens.seesAny("alignas __align__ CUTE_ALIGNAS") && m_tokens.sees("(", 1)) {
            m_tokens.take();
            found.storage.alignments.push_back(parenthesisedCondition());
        }
        m_tokens.rewind(end);
    }
    return found;
}

/// A constraint is not worked out, so a call that two overloads could take is refused.
void CppParser::skipConstraint() {
    while (m_tokens.seesAny("requires && ||")) {
        m_tokens.take();
        m_tokens.sees("(") ? m_tokens.skipBrackets() : static_cast<void>(m_expressions.type());
    }
    if (m_tokens.seesAny("struct class")) {
        m_tokens.fail("a function after a constraint");
    }
}

bool CppParser::declaration(Statements& out) {
    Signature signature;
    while (m_tokens.sees("template") && m_tokens.sees("<", 1)) {
        m_tokens.take();
        signature.isTemplate = true;
        std::ranges::move(parameters(true), std::back_inserter(signature.templateParameters));
    }
    if (signature.isTemplate && m_tokens.sees("requires")) {
        skipConstraint();
    }
    const std::size_t start = m_tokens.position();
    const Specifiers specifiers = skipSpecifiers();
    const bool isRecord = m_tokens.seesAny("struct class union") && !m_tokens.seesAny("* &", 2);
    const bool isConstructor =
        m_isInRecord && (m_tokens.seesAny("~ operator") || (m_tokens.sees("(", 1) && !m_tokens.sees("decltype")));
    if (m_tokens.seesAny("using typedef")) {
        alias(out, std::move(signature));
    } else if (m_tokens.sees("namespace") || (m_tokens.sees("{") && m_tokens.position() > start)) {
        out.push_back(scope());
    } else if (m_tokens.sees("enum")) {
        enumeration(out);
        m_record.isIrregular = m_record.isIrregular || (m_isInRecord && !m_tokens.sees(";"));
    } else if (isRecord) {
        m_record.isIrregular =
            m_record.isIrregular || (m_isInRecord && m_tokens.position() > start && !m_tokens.saw("friend", 1));
        record(out, std::move(signature));
    } else if (isConstructor || m_tokens.seesAny("template concept")) {
        constructor(std::move(signature));
    } else if (m_lookahead.seesDeclaration()) {
        declarators(out, std::move(signature), specifiers);
    } else {
        if (signature.isTemplate) {
            m_tokens.fail("what the template declares");
        }
        return false;
    }
    return true;
}

Node CppParser::pointersTo(Node type, Qualifiers& found) {
    found.isReference = found.isReference || m_changes.aliases().referenceTypes.contains(type.text);
    while (m_tokens.seesAny("* & &&") || m_lookahead.specifierLength() > 0) {
        found = found | qualifiersOf(m_tokens.peek());
        if (m_tokens.sees("*") && type.kind != NodeKind::Pointer) {
            type = nodeOf(NodeKind::Pointer, Language::Cpp, std::move(type));
        }
        m_tokens.skip(std::max<std::size_t>(m_lookahead.specifierLength(), 1));
    }
    return type;
}

Parameter CppParser::parameter(bool isOfTemplate) {
    Parameter parsed;
    if (isOfTemplate && m_tokens.accept("template")) {
        static_cast<void>(parameters(true));
    }
    if (isOfTemplate && m_tokens.seesAny("typename class") && !m_tokens.seesAny(":: <", 2)) {
        m_tokens.take();
    } else if (!m_tokens.sees("...")) {
        parsed.qualifiers = skipSpecifiers().qualifiers;
        parsed.type = pointersTo(m_expressions.type(), parsed.qualifiers);
    }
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
        Qualifiers found = qualifiersOf(m_tokens.peek());
        parsed.value = pointersTo(m_expressions.type(), found);
        parsed.value.qualifiers = found;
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
        parsed.isAuxiliary = true;
    }
    endStatement();
    if (parsed.value.qualifiers.isReference) {
        m_changes.aliases().referenceTypes.insert(parsed.target.text);
    }
    out.push_back(std::move(parsed));
}

/// Parses `namespace a::b { … }`, `namespace a = b;`, or the braces of `extern "C"`.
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
        parsed.isAuxiliary = true;
    } else if (m_tokens.sees("::")) {
        parsed.body.push_back(scope());
    } else {
        parsed.body = braces(false);
    }
    return parsed;
}

void CppParser::enumeration(Statements& out) {
    m_tokens.take();
    const bool isScoped = m_tokens.accept("class") || m_tokens.accept("struct");
    Statement parsed{StatementKind::Namespace};
    parsed.target = m_tokens.sees(TokenKind::Name) ? m_expressions.name() : Node();
    const Node underlying = m_tokens.accept(":") ? m_expressions.type() : Node();
    m_tokens.expect("{", "and the names of the enumeration");
    Node zero = numberNode(Integer::dynamic(0), m_tokens.peek().span);
    zero.numberType = NumberType::Int;
    Node next = zero;
    while (m_tokens.sees(TokenKind::Name)) {
        m_lookahead.declareVariable(m_tokens.peek().text);
        const Node name = m_expressions.name();
        Node value = m_tokens.accept("=") ? m_expressions.expression() : next;
        zero.span = value.span; // Adding it turns a static integer into a plain one.
        parsed.body.push_back({.kind = StatementKind::Declaration,
                               .span = m_tokens.spanFrom(name.span.begin),
                               .target = name,
                               .type = underlying,
                               .value = binaryNode(Operator::Add, Language::Cpp, std::move(value), zero),
                               .isAuxiliary = true});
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

/// Returns true if the parentheses after a declared name hold parameters, and not the arguments of a constructor.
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

/// Reads the brackets and attributes after a declared name. A member's extents go into `storage`.
void CppParser::readExtents(MemoryPlacement& storage) {
    while (m_tokens.sees("[") || m_lookahead.specifierLength() > 0) {
        const std::size_t end = m_tokens.position() + m_tokens.afterBrackets(0).value_or(
                                                          std::max<std::size_t>(m_lookahead.specifierLength(), 1));
        const bool isExtent = m_tokens.sees("[") && !m_tokens.seesAny("[ ]", 1);
        storage.isIrregular = storage.isIrregular || !isExtent;
        if (isExtent && m_isInRecord) {
            m_tokens.take();
            storage.extents.push_back(m_expressions.expression());
        }
        m_tokens.rewind(end);
    }
}

Statement CppParser::variable(Node type, Node name, MemoryPlacement storage) {
    Statement parsed{.kind = StatementKind::Declaration, .target = std::move(name)};
    const bool isArray = m_tokens.sees("[");
    readExtents(storage);
    if (m_isInRecord) {
        storage.annotation = type; // An array's own type is a pointer, or is left out.
        parsed.storage = std::make_shared<const MemoryPlacement>(std::move(storage));
    }
    if (m_tokens.accept(":")) {
        type = brokenNode({"bit-fields are not followed"}, m_expressions.condition().span);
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
    parsed.isAuxiliary = parsed.value.isAbsent() && (m_isNested || isArray);
    if (isList && parsed.value.kind == NodeKind::List && (isArray || !type.children.empty())) {
        convertItems(parsed.value,
                     isArray ? type
                             : type.children[type.children.size() - std::min<std::size_t>(2, type.children.size())]);
    }
    parsed.qualifiers.isArray = isArray;
    if (isArray) {
        parsed.type = parsed.value.isAbsent() ? nodeOf(NodeKind::Pointer, Language::Cpp, std::move(type)) : Node();
    } else {
        parsed.type = std::move(type);
    }
    return parsed;
}

void CppParser::declarators(Statements& out, Signature signature, const Specifiers& specifiers) {
    const Node base = m_expressions.type();
    const Specifiers trailing = skipSpecifiers();
    const Span common = m_tokens.spanFrom(specifiers.begin);
    MemoryPlacement storage = specifiers.storage;
    storage.isIrregular = storage.isIrregular || trailing.storage.isIrregular;
    std::ranges::copy(trailing.storage.alignments, std::back_inserter(storage.alignments));
    do {
        const std::size_t begin = m_tokens.peek().span.begin;
        Qualifiers found = specifiers.qualifiers | trailing.qualifiers;
        Node type = pointersTo(base, found);
        const std::string_view word = m_tokens.peek().text;
        Node name = declaredName();
        if (seesFunction()) {
            if (signature.isTemplate) {
                m_lookahead.declareFunctionTemplate(word);
            }
            out.push_back(function(std::move(type), std::move(name), std::move(signature)));
            out.back().specifiers = common;
            out.back().declarator = m_tokens.spanFrom(begin);
            return;
        }
        out.push_back(variable(std::move(type), name.kind == NodeKind::Tuple ? name : lastNameOf(name), storage));
        Statement& declared = out.back();
        declared.specifiers = common;
        declared.declarator = m_tokens.spanFrom(begin);
        declared.qualifiers = declared.qualifiers | found;
        declared.isStatic = specifiers.isStatic || trailing.isStatic;
        if (!found.isConst && !declared.value.isAbsent()) {
            doubtVariable(declared, base, m_isInFunction || m_isInRecord);
        }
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
    parsed.isAuxiliary = !m_tokens.sees("{");
    if (!parsed.isAuxiliary) {
        const Scoped inFunction(m_isInFunction, true);
        const Scoped aliases(m_changes.aliases(), m_changes.aliases());
        parsed.body = braces(false);
    }
    return parsed;
}

/// A lambda sees outer variables either all as they were when it was made, or all as they are. One that captures in
/// both ways does the latter, and keeps its own copies. `end` is the position after its body.
void CppParser::captures(Node& lambda, std::size_t end) {
    std::set<std::string_view> named;
    bool copiesTheRest = false;
    bool refers = false;
    const auto copy = [&](const Node& name, Node value) {
        lambda.children.push_back({NodeKind::Keyword, name.span, name.text, {}, {std::move(value)}});
    };
    for (m_tokens.take(); !m_tokens.accept("]"); m_tokens.accept(",")) {
        if (m_tokens.sees(TokenKind::End)) {
            m_tokens.fail("']'");
        }
        const bool isByReference = m_tokens.accept("&");
        refers = refers || isByReference;
        if (m_tokens.sees(TokenKind::Name) && !m_tokens.sees("this")) {
            named.insert(m_tokens.peek().text);
            const Node name = m_expressions.name();
            if (m_tokens.accept("=")) {
                copy(name, m_expressions.expression());
                if (isByReference) {
                    m_unparsedChanges.push_back(changeOf(rootOf(lambda.children.back().children.front()), name.span));
                }
            } else if (!isByReference) {
                copy(name, name);
            }
        } else if (!isByReference) {
            copiesTheRest = m_tokens.take().is("=") || copiesTheRest;
        }
    }
    lambda.text = refers ? "&" : lambda.text;
    for (; copiesTheRest && refers && m_tokens.position() < end; m_tokens.take()) {
        const Token& token = m_tokens.peek();
        if (m_lookahead.isVariable(token.text) && named.insert(token.text).second) {
            const Node name{NodeKind::Name, token.span, std::string(token.text)};
            copy(name, name);
        }
    }
}

Node CppParser::lambda() {
    Node node{NodeKind::Lambda, m_tokens.peek().span};
    const std::size_t start = m_tokens.position();
    const std::size_t afterCaptures = m_tokens.afterBrackets(0).value_or(0);
    const bool hasAttribute = m_tokens.sees("[", afterCaptures) && m_tokens.sees("[", afterCaptures + 1);
    if (!hasAttribute &&
        !m_tokens.seesAny("( { < constexpr mutable __device__ __host__ __attribute__", afterCaptures)) {
        m_tokens.fail("a number, a name or '('");
    }
    m_tokens.skip(afterCaptures);
    const bool isMutable = m_tokens.sees("mutable") || m_tokens.sees("mutable", m_tokens.afterBrackets(0).value_or(0));
    skipSpecifiers();
    Signature signature;
    if (m_tokens.sees("<")) {
        signature.templateParameters = parameters(true);
    }
    Statement body = function({}, {NodeKind::Name, node.span, "lambda"}, std::move(signature));
    node.span = m_tokens.spanFrom(node.span.begin);
    body.span = node.span;
    if (isMutable) {
        const Node why =
            brokenNode({"a mutable lambda keeps its state between calls, which is not followed"}, node.span);
        body.body = {{.kind = StatementKind::If, .span = node.span, .value = why, .body = std::move(body.body)}};
    }
    node.lambda = std::make_shared<const Statement>(std::move(body));
    const std::size_t end = m_tokens.position();
    m_tokens.rewind(start);
    captures(node, end);
    m_tokens.rewind(end);
    return node;
}

} // namespace warplens
