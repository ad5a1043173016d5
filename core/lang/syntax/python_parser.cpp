#include "core/lang/syntax/python_parser.hpp"

#include "core/base/scoped.hpp"
#include "core/base/words.hpp"
#include "core/lang/syntax/cpp_parser.hpp"
#include "core/lang/syntax/printed_parser.hpp"
#include "core/lang/syntax/python_expressions.hpp"

namespace warplens {
namespace {

Node pythonName(const Token& token) {
    return {.kind = NodeKind::Name, .span = token.span, .text = std::string(token.text), .language = Language::Python};
}

/// Returns the T of an annotation that has `MemRange[T, size]` in it. Returns null if it has none.
const Node* elementOfMemRange(const Node& annotation) {
    if (annotation.kind != NodeKind::Index || annotation.children[1].kind != NodeKind::Tuple ||
        annotation.children[1].children.empty()) {
        return nullptr;
    }
    const Node& first = annotation.children[1].children.front();
    return annotation.children[0].text == "MemRange" ? &first : elementOfMemRange(first);
}

bool isLazy(const Node& value) {
    return value.kind == NodeKind::Call
               ? isAmong(pathOf(value.children.front()), "zip reversed enumerate") ||
                     (value.children.size() == 1 && isAmong(value.children.front().text, "keys values items"))
               : value.kind == NodeKind::Comprehension && value.text == "(";
}

bool isOfInstances(const Node& annotation) {
    return (annotation.kind == NodeKind::Index ? annotation.children.front() : annotation).text != "ClassVar";
}

class PythonParser {
public:
    PythonParser(TokenStream& tokens, const CleanText& text) : m_tokens(tokens), m_expressions(tokens, text) {}

    std::vector<Statement> run(bool readsPrinted) {
        CppLookahead lookahead(m_tokens);
        CppExpressions printed(m_tokens, lookahead, false, [&]() -> Node { m_tokens.fail("a layout"); });
        Statements statements;
        while (!m_tokens.atEnd()) {
            if (std::optional<Statement> line =
                    readsPrinted ? parsePrintedLine(m_tokens, printed, lookahead) : std::nullopt) {
                m_tokens.countStatement(true);
                statements.push_back(std::move(*line));
            } else {
                statement(statements, true);
            }
        }
        return statements;
    }

private:
    using Statements = std::vector<Statement>;

    void statement(Statements& out, bool isOutermost) {
        const std::size_t start = m_tokens.position();
        const std::size_t begin = m_tokens.peek().span.begin;
        const std::size_t first = out.size();
        m_tokens.countStatement(true);
        try {
            dispatch(out);
        } catch (const LimitError&) {
            throw;
        } catch (const InputError& error) {
            m_tokens.countStatement(false);
            m_tokens.rewind(start);
            out.resize(first);
            const Node broken = brokenNode(error.diagnostic(), m_tokens.peek().span);
            out.push_back(recover(broken, isOutermost));
            if (out.back().kind == StatementKind::Expression) {
                addEffectsOfSkipped(out, m_tokens, start, broken, Language::Python);
            }
            if (out.back().kind != StatementKind::Prose) {
                doubtWhatItMentions(out, first, start, broken);
            }
        }
        for (std::size_t made = first; made < out.size(); ++made) {
            out[made].span = m_tokens.spanFrom(begin);
        }
    }

    /// A statement that was not understood may change any list that it names, and set a name with `:=`.
    /// That goes into `out` at `first`.
    void doubtWhatItMentions(Statements& out, std::size_t first, std::size_t start, const Node& broken) {
        const std::size_t end = m_tokens.position();
        Statements effects;
        m_tokens.rewind(start);
        for (const std::size_t head = m_tokens.seesAny("def class @") ? start : end; m_tokens.position() < head;
             m_tokens.take()) {
            if (m_tokens.sees(TokenKind::Name) && m_tokens.sees(":", 1) && m_tokens.sees("=", 2)) {
                effects.push_back({.kind = StatementKind::Assignment,
                                   .target = pythonName(m_tokens.peek()),
                                   .value = broken,
                                   .isAuxiliary = true});
            } else if (m_tokens.sees(TokenKind::Name) && !m_tokens.saw(".", 1)) {
                effects.push_back(changeOf(pythonName(m_tokens.peek()), broken.span));
            }
        }
        m_tokens.rewind(end);
        out.insert(out.begin() + static_cast<std::ptrdiff_t>(first), effects.begin(), effects.end());
    }

    /// Returns what stands before the `=` of a statement, if that much is understood.
    Node assignedTarget() {
        try {
            const Node target = m_expressions.expressions();
            return m_tokens.seesAny("= :") || takeCompoundAssignment(m_tokens, Language::Python) ? target : Node();
        } catch (const InputError&) {
            return {};
        }
    }

    Statement recover(Node broken, bool isOutermost) {
        const std::size_t start = m_tokens.position();
        const std::uint32_t indent = m_tokens.peek().indent;
        const bool isDefinition = m_tokens.seesAny("def class");
        if (isOutermost && !m_tokens.seesAny("def class if elif for while with") &&
            CppLookahead(m_tokens).seesProse()) {
            return skipProse(m_tokens);
        }
        m_tokens.skip(isDefinition ? 1 : 0);
        Statement parsed{.target = isDefinition
                                       ? Node{NodeKind::Name, m_tokens.peek().span, std::string(m_tokens.peek().text)}
                                       : assignedTarget(),
                         .value = std::move(broken)};
        m_tokens.rewind(start);
        bool isUnclosed = false;
        do {
            isUnclosed = isUnclosed || (m_tokens.seesAny("( [ {") && !m_tokens.afterBrackets(0));
            m_tokens.skipBrackets();
        } while (!m_tokens.atEnd() && (!m_tokens.peek().startsLine || (isUnclosed && m_tokens.peek().indent > indent)));
        if (m_tokens.saw(":", 1) && m_tokens.peek().indent > indent) {
            Statements body = block(indent);
            if (!isDefinition) {
                return {.kind = StatementKind::If, .value = std::move(parsed.value), .body = std::move(body)};
            }
        }
        parsed.kind = parsed.target.isAbsent() ? StatementKind::Expression : StatementKind::Assignment;
        parsed.isAuxiliary = !isOutermost && parsed.target.isAbsent();
        return parsed;
    }

    /// The first line of a fragment often loses its indent, so a body is as deep as its own first line.
    Statements block(std::uint32_t outer) {
        Nesting nesting(m_tokens);
        nesting.deepen();
        Statements statements;
        const bool isInline = !m_tokens.peek().startsLine;
        const std::uint32_t indent = m_tokens.peek().indent;
        while (!m_tokens.atEnd() &&
               (!m_tokens.peek().startsLine || (!isInline && indent > outer && m_tokens.peek().indent >= indent))) {
            statement(statements, false);
        }
        return statements;
    }

    Statements body(std::uint32_t outer) {
        m_tokens.expect(":", "and a body");
        return block(outer);
    }

    [[nodiscard]] bool seesClause(std::string_view words, std::uint32_t indent) const {
        return m_tokens.seesAny(words) && m_tokens.peek().indent >= indent;
    }

    Statement branch() {
        Nesting nesting(m_tokens);
        nesting.deepen();
        const Token& word = m_tokens.take();
        Statement parsed{StatementKind::If};
        parsed.value = word.is("else") ? brokenNode({"the text starts after the condition of this branch"}, word.span)
                                       : m_expressions.expression();
        parsed.body = body(word.indent);
        if (seesClause("elif", word.indent)) {
            parsed.otherwise.push_back(branch());
        } else if (seesClause("else", word.indent)) {
            parsed.otherwise = body(m_tokens.take().indent);
        }
        return parsed;
    }

    Statement definition() {
        Signature signature;
        while (m_tokens.accept("@")) {
            const std::string decorator = signature.decorators.emplace_back(m_expressions.expression()).text;
            signature.takesSelf = signature.takesSelf && decorator != "staticmethod";
            signature.isProperty = signature.isProperty || decorator.ends_with("property");
        }
        if (!m_tokens.seesAny("def class")) {
            m_tokens.fail("'def' or 'class'");
        }
        const Token& word = m_tokens.take();
        Statement parsed{word.is("def") ? StatementKind::Function : StatementKind::Record};
        if (word.is("def")) {
            parsed.target = pythonName(m_tokens.expect(TokenKind::Name, "a name"));
            parsed.target.text = m_expressions.mangled(parsed.target.text);
            m_tokens.expect("(", "and the parameters");
            signature.parameters = m_expressions.parameters(")");
            if (m_tokens.accept("->")) {
                static_cast<void>(m_expressions.expression());
            }
        } else {
            Node head = m_expressions.expression();
            parsed.target = rootOf(head);
            if (head.kind == NodeKind::Call) {
                signature.bases.assign(head.children.begin() + 1, head.children.end());
            }
        }
        parsed.signature = std::make_shared<const Signature>(std::move(signature));
        const Scoped finalReturn(m_finalReturn, {});
        const Scoped className(m_expressions.className(),
                               word.is("class") ? parsed.target.text : m_expressions.className());
        parsed.body = body(word.indent);
        if (!m_finalReturn.isAbsent()) {
            parsed.body = {{.kind = StatementKind::If,
                            .span = m_finalReturn.span,
                            .value = m_finalReturn,
                            .body = std::move(parsed.body)}};
        }
        return parsed;
    }

    std::string modulePath() {
        std::string path;
        while (m_tokens.seesAny(". ...") ||
               (m_tokens.sees(TokenKind::Name) && !m_tokens.sees("import") && (path.empty() || path.back() == '.'))) {
            path += m_tokens.take().text;
        }
        return path;
    }

    void import(Statements& out) {
        std::string package;
        if (m_tokens.accept("from")) {
            package = modulePath();
            package += package.ends_with('.') ? "" : ".";
        }
        m_tokens.expect("import", "and names");
        const bool isOpen = m_tokens.accept("(");
        while (m_tokens.sees(TokenKind::Name)) {
            const Token* name = &m_tokens.peek();
            std::string path = package + modulePath();
            std::string whole;
            if (m_tokens.accept("as")) {
                name = &m_tokens.take();
            } else if (package.empty()) {
                whole = std::exchange(path, name->text);
            }
            out.push_back({StatementKind::Import,
                           {},
                           {NodeKind::Name, name->span, std::string(name->text)},
                           {.text = whole},
                           {.kind = NodeKind::String, .span = name->span, .text = path, .language = Language::Python}});
            if (!m_tokens.accept(",")) {
                break;
            }
        }
        if (const Token& last = m_tokens.peek(); m_tokens.accept(isOpen ? ")" : "*") && !isOpen) {
            out.push_back({.kind = StatementKind::Import,
                           .target = pythonName(last),
                           .value = {.kind = NodeKind::String, .span = last.span, .text = package + "*"}});
        }
    }

    /// Parses `with`, or one clause of a `try`. Whether an `except` runs is not known.
    void guardedBlock(Statements& out) {
        const Token& word = m_tokens.peek();
        while (!m_tokens.atEnd() && !m_tokens.sees(":")) {
            if (m_tokens.saw("as", 1) && m_tokens.sees(TokenKind::Name)) {
                out.push_back(
                    {.kind = StatementKind::Delete, .target = pythonName(m_tokens.peek()), .isAuxiliary = true});
            }
            m_tokens.skipBrackets();
        }
        Statements statements = body(word.indent);
        if (word.is("finally") && std::ranges::count(statements, StatementKind::Return, &Statement::kind) > 0) {
            m_finalReturn = brokenNode({"a return in a finally clause is not followed"}, word.span);
        }
        if (word.is("except")) {
            out.push_back({.kind = StatementKind::If,
                           .value = brokenNode({"exceptions are not followed"}, word.span),
                           .body = std::move(statements)});
        } else {
            std::ranges::move(statements, std::back_inserter(out));
        }
    }

    bool compound(Statements& out) {
        const std::uint32_t indent = m_tokens.peek().indent;
        if (m_tokens.seesAny("if elif else")) {
            out.push_back(branch());
        } else if (m_tokens.seesAny("def class @")) {
            out.push_back(definition());
        } else if (m_tokens.accept("for")) {
            out.push_back({.kind = StatementKind::ForEach,
                           .target = m_expressions.loopTarget(),
                           .value = m_expressions.expressions(),
                           .body = body(indent)});
        } else if (m_tokens.accept("while")) {
            out.push_back({.kind = StatementKind::While, .value = m_expressions.expression(), .body = body(indent)});
        } else if (m_tokens.seesAny("with try finally except")) {
            guardedBlock(out);
        } else {
            return false;
        }
        return true;
    }

    void assignment(Statements& out) {
        std::vector<Node> parts;
        parts.push_back(m_expressions.expressions());
        const bool isAnnotated = !m_tokens.peek().startsLine && m_tokens.accept(":");
        const Node annotation = isAnnotated ? m_expressions.expression() : Node();
        const std::optional<Operator> op = takeCompoundAssignment(m_tokens, Language::Python);
        if (op) {
            parts.push_back(binaryNode(*op, Language::Python, parts.front(), m_expressions.expressions()));
        }
        while (m_tokens.accept("=")) {
            parts.push_back(m_expressions.expressions());
        }
        if (parts.size() > 1 && isLazy(parts.back()) && parts.front().kind == NodeKind::Name) {
            parts.back() =
                brokenNode({"a generator, an iterator or a view gives its items as it is read, which is not followed",
                            "make it a tuple or a list"},
                           parts.back().span);
        }
        const bool isInitialisable = std::ranges::none_of(parts.back().children, [](const Node& argument) {
            return argument.kind == NodeKind::Keyword && argument.text == "init" &&
                   argument.children.front().number.number() == 0;
        });
        if (parts.size() == 1 && isAnnotated) {
            const Node* const element = elementOfMemRange(annotation);
            out.push_back(
                {.kind = StatementKind::Declaration,
                 .target = std::move(parts.front()),
                 .type = element != nullptr ? nodeOf(NodeKind::Pointer, Language::Python, *element) : Node(),
                 .storage = std::make_shared<const MemoryPlacement>(MemoryPlacement{.annotation = annotation}),
                 .isAuxiliary = true,
                 .isField = true,
                 .isConstexpr = isConstexprAnnotation(annotation)});
        } else if (parts.size() == 1) {
            out.push_back(expressionStatement(std::move(parts.front())));
        }
        for (std::size_t part = parts.size() - 1; part > 0; --part) {
            out.push_back({.kind = StatementKind::Assignment,
                           .target = parts[part - 1],
                           .value = std::move(parts[part]),
                           .isAuxiliary = parts[part - 1].kind == NodeKind::Index,
                           .isInPlace = op.has_value(),
                           .isField = isAnnotated && isOfInstances(annotation) && isInitialisable,
                           .isConstexpr = isConstexprAnnotation(annotation)});
        }
    }

    /// Parses `del`, `global` or `nonlocal`, and makes one statement for each of its targets.
    void forEachTarget(Statements& out) {
        const Token& word = m_tokens.take();
        Node all = m_expressions.expressions();
        for (Node& target : all.kind == NodeKind::Tuple ? std::span(all.children) : std::span(&all, 1)) {
            out.push_back({.kind = word.is("del") ? StatementKind::Delete : StatementKind::Global,
                           .target = std::move(target),
                           .value = word.is("nonlocal") ? pythonName(word) : Node(),
                           .isAuxiliary = true});
        }
    }

    void dispatch(Statements& out) {
        if (compound(out)) {
            return;
        }
        const Token& word = m_tokens.peek();
        const auto rest = [&] {
            return m_tokens.peek().startsLine || m_tokens.sees(";") ? Node() : m_expressions.expressions();
        };
        if (m_tokens.seesAny("import from")) {
            import(out);
        } else if (m_tokens.seesAny("break continue")) {
            out.push_back({m_tokens.take().is("break") ? StatementKind::Break : StatementKind::Continue});
        } else if (m_tokens.accept("return")) {
            out.push_back({.kind = StatementKind::Return, .value = rest()});
            out.back().isAuxiliary = out.back().value.isAbsent();
        } else if (m_tokens.accept("assert")) {
            out.push_back({.kind = StatementKind::Assertion, .value = m_expressions.expression()});
            out.back().type = m_tokens.accept(",") ? m_expressions.expression() : Node();
        } else if (m_tokens.accept("raise")) {
            Node error = rest();
            Node never = numberNode(Integer(), m_tokens.spanFrom(word.span.begin));
            never.language = Language::Python;
            out.push_back({.kind = StatementKind::Assertion,
                           .type = error.children.empty() ? Node() : error.children.back(),
                           .value = std::move(never)});
        } else if (m_tokens.seesAny("del global nonlocal")) {
            forEachTarget(out);
        } else if (!m_tokens.accept("pass")) {
            assignment(out);
        }
        if (!m_tokens.accept(";") && !m_tokens.peek().startsLine) {
            m_tokens.fail("the end of the statement");
        }
    }

    TokenStream& m_tokens;
    PythonExpressions m_expressions;
    Node m_finalReturn; ///< Why the function that is being parsed has no known result, if it has none.
};

} // namespace

std::vector<Statement> parsePython(TokenStream& tokens, const CleanText& text, bool readsPrinted) {
    return PythonParser(tokens, text).run(readsPrinted);
}

} // namespace warplens
