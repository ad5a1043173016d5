// The statements of C++.

#include "core/lang/syntax/cpp_parser.hpp"

#include "core/base/text.hpp"
#include "core/lang/syntax/block_parser.hpp"
#include "core/lang/syntax/printed_parser.hpp"

namespace warplens {
namespace {

bool isIn(Span part, Span whole) {
    return part.begin >= whole.begin && part.end <= whole.end;
}

bool readsOutsideCalls(const Node& node, std::string_view name) {
    return node.kind == NodeKind::Name
               ? node.text == name
               : node.kind != NodeKind::Call && std::ranges::any_of(node.children, [&](const Node& part) {
                     return readsOutsideCalls(part, name);
                 });
}

/// Returns true if a call in `node` is passed `name` twice. One parameter may then be a reference to what another
/// changes.
bool passesTwice(const Node& node, std::string_view name) {
    const auto isIt = [&](const Node& part) { return part.kind == NodeKind::Name && part.text == name; };
    return (node.kind == NodeKind::Call && std::ranges::count_if(node.children, isIt) > 1) ||
           std::ranges::any_of(node.children, [&](const Node& part) { return passesTwice(part, name); });
}

} // namespace

CppParser::CppParser(TokenStream& tokens, const Options& options)
    : m_tokens(tokens), m_options(options),
      m_expressions(tokens, m_lookahead, options.isProgram, [this] { return lambda(); }, options.commas) {
    for (const std::string_view name : options.variables) {
        m_lookahead.declareVariable(name);
    }
}

bool CppParser::hasSeenPrinted() const {
    return m_expressions.hasSeenLayout() || (m_expressions.hasSeenTuple() && !m_options.isProgram);
}

std::vector<Statement> CppParser::run() {
    Statements statements;
    while (!m_tokens.atEnd()) {
        if (m_tokens.accept("}")) {
            continue; // It closes a block that began before the fragment.
        }
        std::optional<Statement> line;
        if (m_options.readsPrinted) {
            line = parsePrintedLine(m_tokens, m_expressions, m_lookahead);
        }
        if (line) {
            m_tokens.countStatement(true);
            statements.push_back(std::move(*line));
        } else if (m_tokens.peek().startsLine && m_lookahead.seesProse()) {
            statements.push_back(skipProse(m_tokens));
        } else {
            statement(statements);
        }
    }
    return statements;
}

void CppParser::statement(Statements& out) {
    const std::size_t start = m_tokens.position();
    const std::size_t begin = m_tokens.peek().span.begin;
    const std::size_t first = out.size();
    const Scoped unparsed(m_unparsedChanges, {});
    m_tokens.countStatement(true);
    try {
        m_expressions.inStatement(m_tokens.peek().indent, [&] { dispatch(out); });
    } catch (const LimitError&) {
        throw;
    } catch (const InputError& error) {
        m_tokens.countStatement(false);
        const std::size_t reached = m_tokens.position();
        m_tokens.rewind(start);
        out.resize(first);
        const bool declares = m_tokens.seesAny("using typedef template struct auto") ||
                              m_lookahead.specifierLength() > 0 || m_lookahead.seesDeclaration();
        const Node broken = brokenNode(error.diagnostic(), m_tokens.peek().span);
        for (Node& name : skipCppStatement(m_tokens, reached)) {
            out.push_back(
                {declares ? StatementKind::Declaration : StatementKind::Assignment, {}, std::move(name), {}, broken});
        }
        if (out.size() == first) {
            out.push_back({.value = broken, .isAuxiliary = m_isNested});
        }
        addEffectsOfSkipped(out, m_tokens, start, broken, Language::Cpp);
        for (const Node& name : variablesChangedSince(start, m_tokens)) {
            out.push_back(changeOf(name, broken.span));
        }
    }
    out.insert(out.begin() + static_cast<std::ptrdiff_t>(first), m_unparsedChanges.begin(), m_unparsedChanges.end());
    for (std::size_t made = first; made < out.size(); ++made) {
        out[made].span = m_tokens.spanFrom(begin);
        // The statements of a body record their own assumptions.
        out[made].assumption = m_tokens.assumptionIn(start, out[made].body.empty() ? m_tokens.position() : start + 1);
    }
    for (std::size_t made = first, end = out.size(); made < end; ++made) {
        std::vector<Statement> changes = m_changes.after(out[made]);
        for (const Statement& change : changes) {
            if (change.reachesParts && isIn(change.span, out[made].value.span) &&
                (readsOutsideCalls(out[made].value, change.target.text) ||
                 passesTwice(out[made].value, change.target.text))) {
                out[made].value = change.value;
            }
        }
        std::ranges::move(changes, std::back_inserter(out));
    }
}

void CppParser::endStatement() {
    if (!m_tokens.accept(";") && !m_tokens.peek().startsLine && !m_tokens.sees("}")) {
        m_tokens.fail("the end of the statement");
    }
}

/// Parses a `goto` or its label. What is changed between the two has no value after them.
bool CppParser::jump(Statements& out) {
    const bool isGoto = m_tokens.sees("goto");
    if (!isGoto && !(m_tokens.sees(TokenKind::Name) && m_tokens.sees(":", 1))) {
        return false;
    }
    const Token& label = m_tokens.peek(isGoto ? 1 : 0);
    const auto [other, isFirst] = m_jumps.try_emplace(label.text, m_tokens.position());
    const std::size_t position = m_tokens.position();
    m_tokens.rewind(other->second);
    const bool isPaired = !isFirst && (isGoto || m_tokens.sees("goto"));
    m_tokens.rewind(position);
    if (isPaired) {
        for (const Node& name : variablesChangedSince(other->second, m_tokens)) {
            m_unparsedChanges.push_back(changeOf(name, label.span));
        }
    }
    if (isGoto) {
        const Node why = brokenNode({"goto is not followed"}, label.span);
        out.push_back({.kind = StatementKind::If,
                       .value = why,
                       .body = {{.kind = StatementKind::Return, .span = label.span, .value = why, .isAuxiliary = true}},
                       .isAuxiliary = true});
    }
    m_tokens.skip(isGoto || isPaired ? 2 : 0);
    return isGoto || isPaired;
}

void CppParser::dispatch(Statements& out) {
    if (m_tokens.accept(";") || jump(out)) {
        return;
    }
    if (m_tokens.seesAny("public private protected default") && m_tokens.sees(":", 1)) {
        m_tokens.skip(2);
    } else if (m_tokens.accept("case")) {
        static_cast<void>(m_expressions.condition());
        m_tokens.expect(":", "after the case");
    } else if (m_tokens.seesAny("static_assert CUTE_STATIC_ASSERT CUTE_STATIC_ASSERT_V")) {
        out.push_back(assertion());
    } else if (m_tokens.seesAny("asm __asm__") || m_tokens.sees(TokenKind::String) ||
               m_tokens.sees(TokenKind::Mnemonic)) {
        instruction(out);
    } else if (!control(out) && !declaration(out) && !control(out)) { // A loop may follow a macro such as CUTE_UNROLL.
        out.push_back(simple());
        endStatement();
    }
}

CppParser::Statements CppParser::braces(bool isRecord) {
    Nesting nesting(m_tokens);
    nesting.deepen();
    const Scoped inRecord(m_isInRecord, isRecord);
    const Scoped nested(m_isNested, true);
    m_tokens.expect("{", "and a body");
    Statements statements;
    // A fragment may end before its blocks do.
    while (!m_tokens.atEnd() && !m_tokens.accept("}")) {
        statement(statements);
    }
    return statements;
}

CppParser::Statements CppParser::body() {
    const Scoped inFunction(m_isInFunction, true);
    if (m_tokens.sees("{")) {
        return braces(false);
    }
    Nesting nesting(m_tokens);
    nesting.deepen();
    Statements statements;
    if (!m_tokens.atEnd()) {
        statement(statements);
    }
    return statements;
}

/// Parses a condition in parentheses. One that is not understood only leaves its branches undecided.
Node CppParser::parenthesisedCondition() {
    const std::size_t start = m_tokens.position();
    if (!m_tokens.sees("(") || !m_tokens.afterBrackets(0)) {
        m_tokens.fail("a condition in parentheses");
    }
    try {
        Node call = m_expressions.call({});
        call.children.resize(2);
        return std::move(call.children.back());
    } catch (const LimitError&) {
        throw;
    } catch (const InputError& error) {
        m_tokens.countStatement(false);
        m_tokens.rewind(start);
        m_tokens.skipBrackets();
        for (const Node& name : variablesChangedSince(start, m_tokens)) {
            m_unparsedChanges.push_back(changeOf(name, name.span));
        }
        return brokenNode(error.diagnostic(), {});
    }
}

Statement CppParser::branch() {
    Statement parsed{StatementKind::If};
    const Token& word = m_tokens.take();
    if (word.is("if")) {
        parsed.isStatic = m_tokens.accept("constexpr");
        parsed.value = parenthesisedCondition();
    } else if (word.is("else")) {
        parsed.value = brokenNode({"the text starts after the condition of this branch"}, word.span);
    } else {
        m_tokens.skipBrackets();
        parsed.value = brokenNode({"exceptions are not followed"}, word.span);
    }
    parsed.body = body();
    if (word.is("if") && m_tokens.accept("else")) {
        parsed.otherwise = body();
    }
    return parsed;
}

Statement CppParser::forLoop() {
    Statement block{StatementKind::Block};
    Statement loop{StatementKind::While, m_tokens.take().span};
    m_tokens.expect("(", "after 'for'");
    const std::size_t start = m_tokens.position();
    if (m_lookahead.seesDeclaration()) {
        const std::size_t begin = m_tokens.peek().span.begin;
        const Node type = m_expressions.type();
        loop.specifiers = m_tokens.spanFrom(begin);
        loop.type = pointersTo(type, loop.qualifiers);
        loop.target = declaredName();
        loop.declarator = m_tokens.spanFrom(loop.specifiers.end);
    }
    if (m_tokens.accept(":")) {
        loop.kind = StatementKind::ForEach;
        loop.value = m_expressions.expression();
    } else {
        m_tokens.rewind(start);
        const Scoped nested(m_isNested, true);
        const std::size_t begin = m_tokens.peek().span.begin;
        dispatch(block.body);
        std::ranges::for_each(block.body, [&](Statement& first) { first.span = m_tokens.spanFrom(begin); });
        loop.value = m_tokens.sees(";") ? numberNode(Integer::dynamic(1), loop.span) : m_expressions.expression();
        m_tokens.expect(";", "after the condition");
        while (!m_tokens.sees(")")) {
            loop.otherwise.push_back(simple());
            m_tokens.accept(",");
        }
    }
    m_tokens.expect(")", "before the body of the loop");
    for (Statements* header : {&block.body, &loop.otherwise}) {
        std::ranges::for_each(*header, [](Statement& part) { part.isAuxiliary = true; });
    }
    loop.body = body();
    loop.span = m_tokens.spanFrom(loop.span.begin);
    block.body.push_back(std::move(loop));
    return block;
}

bool CppParser::control(Statements& out) {
    const Span span = m_tokens.peek().span;
    if (m_tokens.seesAny("if else catch")) {
        out.push_back(branch());
    } else if (m_tokens.sees("switch")) {
        out.push_back(switchStatement());
    } else if (m_tokens.sees("for")) {
        Nesting nesting(m_tokens);
        nesting.deepen();
        out.push_back(forLoop());
    } else if (m_tokens.accept("while")) {
        out.push_back({.kind = StatementKind::While, .value = parenthesisedCondition(), .body = body()});
    } else if (m_tokens.accept("do")) {
        Statement loop{.kind = StatementKind::While, .value = numberNode(Integer::dynamic(1), span), .body = body()};
        m_tokens.expect("while", "after the body of 'do'");
        loop.otherwise.push_back(
            {.kind = StatementKind::If, .value = parenthesisedCondition(), .otherwise = {{StatementKind::Break}}});
        out.push_back(std::move(loop));
    } else if (m_tokens.accept("try") || m_tokens.sees("{")) {
        out.push_back({.kind = StatementKind::Block, .body = braces(false)});
    } else if (m_tokens.seesAny("break continue")) {
        out.push_back({m_tokens.take().is("break") ? StatementKind::Break : StatementKind::Continue});
    } else if (m_tokens.accept("return")) {
        Statement parsed{StatementKind::Return};
        parsed.value = m_tokens.sees(";") ? Node() : m_expressions.expression();
        parsed.isAuxiliary = parsed.value.isAbsent() || parsed.value.kind == NodeKind::Number;
        endStatement();
        out.push_back(std::move(parsed));
    } else {
        return false;
    }
    return true;
}

Statement CppParser::assertion() {
    Node call = m_expressions.call(m_expressions.name());
    call.children.resize(3);
    endStatement();
    return {
        .kind = StatementKind::Assertion, .type = std::move(call.children[2]), .value = std::move(call.children[1])};
}

/// A PTX instruction with any operands, bare or in `asm volatile("…" …);`, stands for its mnemonic.
void CppParser::instruction(Statements& out) {
    const Token& first = m_tokens.peek();
    if (first.kind == TokenKind::Mnemonic && !m_tokens.sees("{", 1)) {
        m_tokens.take();
        m_tokens.skipLine();
        out.push_back({.value = {NodeKind::Mnemonic, first.span, std::string(first.text)}});
        return;
    }
    Node found;
    while (!m_tokens.atEnd() && !m_tokens.accept(";")) {
        const Token& token = m_tokens.take();
        const bool isOutput =
            token.kind == TokenKind::String && (token.text.starts_with('=') || token.text.starts_with('+'));
        if (isOutput && m_tokens.sees("(") && m_tokens.sees(TokenKind::Name, 1)) {
            out.push_back(
                changeOf({NodeKind::Name, m_tokens.peek(1).span, std::string(m_tokens.peek(1).text)}, first.span));
        }
        const std::string_view mnemonic = leadingMnemonic(trimmed(token.text));
        if (found.isAbsent() && !mnemonic.empty()) {
            found = {NodeKind::Mnemonic, token.span, std::string(mnemonic)};
        }
    }
    const Node none =
        brokenNode({"this text has no instruction that is in the catalogue"}, m_tokens.spanFrom(first.span.begin));
    out.push_back({.value = found.isAbsent() ? none : found, .isAuxiliary = found.isAbsent()});
}

Statement CppParser::simple() {
    // `name :` labels a line of a log, unless the name has a value and so is the shape of a layout.
    const bool isLabel = m_tokens.sees(":", 1) && !m_isNested && !m_lookahead.isVariable(m_tokens.peek().text);
    if (m_tokens.sees(TokenKind::Name) && !seesBlock(m_tokens) && (isLabel || m_tokens.sees("=", 1))) {
        m_lookahead.declareVariable(m_tokens.peek().text);
        Statement parsed{.kind = StatementKind::Assignment, .target = m_expressions.name()};
        m_tokens.take();
        parsed.value = seesBlock(m_tokens) ? parseBlock(m_tokens, m_expressions) : m_expressions.expression();
        return parsed;
    }
    if (seesBlock(m_tokens)) {
        return {.value = parseBlock(m_tokens, m_expressions)};
    }
    const Token* step = m_tokens.seesAny("++ --") ? &m_tokens.take() : nullptr;
    Node target = m_expressions.expression();
    step = step == nullptr && m_tokens.seesAny("++ --") && !m_tokens.peek().startsLine ? &m_tokens.take() : step;
    Node value;
    if (step != nullptr) {
        value = binaryNode(step->is("++") ? Operator::Add : Operator::Subtract, Language::Cpp, target,
                           numberNode(Integer::dynamic(1), target.span));
    } else if (m_tokens.accept("=")) {
        value = m_expressions.expression();
    } else if (const std::optional<Operator> op = takeCompoundAssignment(m_tokens, Language::Cpp)) {
        value = binaryNode(*op, Language::Cpp, target, m_expressions.expression());
    } else {
        return expressionStatement(std::move(target));
    }
    const bool isElement = target.kind != NodeKind::Name;
    return {.kind = StatementKind::Assignment,
            .target = std::move(target),
            .value = std::move(value),
            .isAuxiliary = isElement};
}

Node parseCppExpression(std::span<const Token> tokens) {
    TokenStream stream(tokens);
    const CppLookahead lookahead(stream);
    CppExpressions expressions(
        stream, lookahead, true, [&]() -> Node { stream.fail("a constant"); }, Commas::Everywhere);
    Node node = expressions.expression();
    if (!stream.atEnd()) {
        stream.fail("the end of the expression");
    }
    return node;
}

} // namespace warplens
