// Structs, classes and unions, with their constructors.

#include "core/base/scoped.hpp"
#include "core/lang/syntax/cpp_parser.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace warplens {
namespace {

/// What a constructor leaves in the data members is not known, whatever they are declared with. `assigned` may have the
/// members of a base. A member's own initialiser moves into its `otherwise`.
void leaveToConstructor(std::vector<Statement>& members, Span constructor, std::span<const Node> assigned) {
    const Node unknown = brokenNode(
        {"this may set the member, which has a value only in an object that a constructor has made"}, constructor);
    std::set<std::string> declared;
    for (Statement& member : members) {
        declared.insert(member.target.text);
        if (member.kind == StatementKind::Declaration && !member.isStatic && !member.namesType && !member.isAuxiliary) {
            member.otherwise = {{.value = std::exchange(member.value, unknown)}};
        }
    }
    for (const Node& name : assigned) {
        if (declared.insert(name.text).second) {
            members.push_back({.kind = StatementKind::Declaration,
                               .span = name.span,
                               .target = name,
                               .value = unknown,
                               .otherwise = {Statement()},
                               .isAuxiliary = true});
        }
    }
}

} // namespace

/// Parses a constructor from its name on. Its `value` is Broken if it does something that is not followed.
Statement CppParser::constructorBody(Signature signature) {
    const std::size_t start = m_tokens.position();
    Statement parsed{.kind = StatementKind::Function, .target = m_expressions.name()};
    signature.parameters = parameters(false);
    parsed.signature = std::make_shared<const Signature>(std::move(signature));
    m_tokens.accept("noexcept");
    for (bool hasMore = m_tokens.accept(":"); hasMore; hasMore = m_tokens.accept(",")) {
        Node member = m_expressions.name();
        if (!m_tokens.seesAny("( {")) {
            m_tokens.fail("the member's value");
        }
        parsed.otherwise.push_back({.value = m_expressions.call(std::move(member))});
    }
    const Scoped inFunction(m_isInFunction, true);
    const Scoped aliases(m_changes.aliases(), m_changes.aliases());
    parsed.body = braces(false);
    parsed.span = m_tokens.spanFrom(parsed.target.span.begin);
    const std::size_t end = m_tokens.position();
    for (m_tokens.rewind(start); m_tokens.position() < end; m_tokens.take()) {
        if (m_tokens.sees("this")) {
            parsed.value = brokenNode({"a constructor that uses 'this' is not followed"}, m_tokens.peek().span);
        }
    }
    return parsed;
}

/// Parses a constructor, and steps over a destructor or a conversion.
void CppParser::constructor(Signature signature) {
    const std::size_t start = m_tokens.position();
    const Token& name = m_tokens.peek();
    if (name.text != m_record.name || m_tokens.sees("=", m_tokens.afterBrackets(1).value_or(0))) {
        // Anything else that starts like this may be a data member, as in `int (*rows)[3];`.
        m_record.isIrregular =
            m_record.isIrregular || (name.text != m_record.name && !m_tokens.seesAny("~ operator template concept"));
        static_cast<void>(skipCppStatement(m_tokens, start + 1));
        return;
    }
    m_record.constructor = name.span;
    try {
        Statement parsed = constructorBody(std::move(signature));
        m_record.constructors.push_back(std::move(parsed));
    } catch (const LimitError&) {
        throw;
    } catch (const InputError& error) {
        m_tokens.rewind(start);
        static_cast<void>(skipCppStatement(m_tokens, start + 1));
        m_record.constructors.push_back({.value = brokenNode(error.diagnostic(), name.span)});
    }
    std::ranges::move(variablesChangedSince(start, m_tokens), std::back_inserter(m_record.assigned));
}

void CppParser::record(Statements& out, Signature signature) {
    Statement parsed{StatementKind::Record};
    const Token& word = m_tokens.take();
    MemoryPlacement storage = skipSpecifiers().storage;
    storage.isUnion = word.is("union");
    if (m_tokens.sees(TokenKind::Name)) {
        if (signature.isTemplate) {
            m_lookahead.declareTemplate(m_tokens.peek().text);
        }
        parsed.target = lastNameOf(m_expressions.type());
    }
    m_tokens.accept("final");
    while (m_tokens.accept(signature.bases.empty() ? ":" : ",")) {
        while (m_tokens.seesAny("public private protected virtual")) {
            storage.isIrregular = m_tokens.take().is("virtual") || storage.isIrregular;
        }
        signature.bases.push_back(m_expressions.type());
    }
    parsed.signature = std::make_shared<const Signature>(std::move(signature));
    parsed.isAuxiliary = !m_tokens.sees("{");
    if (!parsed.isAuxiliary) {
        const Scoped outer(m_record, {.name = parsed.target.text});
        const Scoped inFunction(m_isInFunction, false);
        parsed.body = braces(true);
        if (m_record.constructor || word.is("union")) {
            leaveToConstructor(parsed.body, m_record.constructor.value_or(word.span), m_record.assigned);
        }
        parsed.otherwise = std::move(m_record.constructors);
        storage.isIrregular = storage.isIrregular || m_record.isIrregular;
    }
    Statements members;
    if (m_isInRecord && !parsed.isAuxiliary && m_tokens.sees(TokenKind::Name) && m_tokens.sees(";", 1)) {
        parsed.target.text =
            parsed.target.text.empty() ? "(type of " + std::string(m_tokens.peek().text) + ")" : parsed.target.text;
        const Node type{NodeKind::Name, m_tokens.peek().span, parsed.target.text};
        members.push_back(variable(type, m_expressions.name(), {}));
    }
    // Whatever else it declares after its body is not followed.
    for (; !m_tokens.peek().startsLine && !m_tokens.seesAny("; }"); m_tokens.take()) {
        m_record.isIrregular = storage.isIrregular = true;
    }
    parsed.storage = std::make_shared<const MemoryPlacement>(std::move(storage));
    out.push_back(std::move(parsed));
    std::ranges::move(members, std::back_inserter(out));
}

} // namespace warplens
