#include "core/kernel/frontend/host_code.hpp"

#include "core/base/words.hpp"
#include "core/lang/syntax/cpp_parser.hpp"

#include <algorithm>
#include <ranges>

namespace warplens::frontend {
namespace {

using Statements = std::span<const Statement>;

const Node* findIn(const Node& node, const std::function<bool(const Node&)>& matches) {
    const Node* found = matches(node) ? &node : nullptr;
    for (auto part = node.children.begin(); found == nullptr && part != node.children.end(); ++part) {
        found = findIn(*part, matches);
    }
    return found;
}

/// The statements that the parser adds, such as a Change, share the span of the one that caused them.
const Statement* statementAt(Statements statements, std::size_t position) {
    const Statement* found = nullptr;
    for (const Statement& statement : statements) {
        const bool isOwn = statement.kind != StatementKind::Change && isIn(position, statement.span);
        found = isOwn && (found == nullptr || isIn(position, statement.declarator)) ? &statement : found;
    }
    return found;
}

void addPath(const Statement& statement, std::size_t position, std::vector<const Statement*>& path) {
    path.push_back(&statement);
    const Node* const lambda =
        findNode(statement, [&](const Node& node) { return node.lambda && isIn(position, node.span); });
    const Statement* inner = lambda != nullptr ? lambda->lambda.get() : statementAt(statement.body, position);
    inner = inner != nullptr ? inner : statementAt(statement.otherwise, position);
    if (inner != nullptr) {
        addPath(*inner, position, path);
    }
}

void index(Statements statements, std::multimap<std::string_view, const Statement*>& named) {
    for (const Statement& statement : statements) {
        if (statement.kind == StatementKind::Function || statement.kind == StatementKind::Record) {
            named.emplace(statement.target.text, &statement);
        }
        if (statement.kind == StatementKind::Namespace || statement.kind == StatementKind::Record) {
            index(statement.body, named);
        }
    }
}

void dropChanges(std::vector<Statement>& statements, const PinnedValue& pinned) {
    std::erase_if(statements, [&](const Statement& one) {
        return (one.kind == StatementKind::Assignment || one.kind == StatementKind::Change) &&
               one.target.kind == NodeKind::Name && one.target.text == pinned.name &&
               one.span.begin > pinned.span.begin;
    });
    for (Statement& statement : statements) {
        dropChanges(statement.body, pinned);
        dropChanges(statement.otherwise, pinned);
    }
}

/// Rewrites the code so that the variable gets the value at its start, and nothing changes it.
void pin(std::vector<Statement>& statements, const PinnedValue& pinned) {
    const Node value = numberNode(Integer::dynamic(pinned.value), pinned.span);
    for (Statement& statement : statements) {
        if (statement.kind == StatementKind::Declaration && statement.target.span == pinned.span) {
            statement.value = value;
            dropChanges(statements, pinned);
            return;
        }
        if (statement.signature &&
            std::ranges::count(statement.signature->parameters, pinned.span, &Parameter::span) > 0) {
            dropChanges(statement.body, pinned);
            statement.body.insert(statement.body.begin(), {.kind = StatementKind::Assignment,
                                                           .span = pinned.span,
                                                           .target = {NodeKind::Name, pinned.span, pinned.name},
                                                           .value = value});
            return;
        }
        pin(statement.body, pinned);
        pin(statement.otherwise, pinned);
    }
}

/// Takes the condition from each loop that fills an array, so that it is not run to its end. Such loops make a
/// program's data or its reference results, which takes long and tells nothing about a launch. Returns true if the
/// statements write to an element.
bool skipDataLoops(std::vector<Statement>& statements) {
    bool writesElement = false;
    for (Statement& statement : statements) {
        const bool isInBody = skipDataLoops(statement.body);
        const bool isInside = skipDataLoops(statement.otherwise) || isInBody;
        if (isInside && statement.kind == StatementKind::While && statement.value.kind != NodeKind::Broken) {
            statement.value = {NodeKind::Name, statement.value.span, "warplens_unknown"};
        }
        const bool isChange = statement.kind == StatementKind::Assignment || statement.kind == StatementKind::Change;
        writesElement = writesElement || isInside || (isChange && statement.target.kind == NodeKind::Index);
    }
    return writesElement;
}

/// Gathers declarations, each with the span in which it is in scope.
class DeclarationCollector {
public:
    DeclarationCollector(const HostCode& host, const TranslationUnit& unit, std::size_t position)
        : m_host(host), m_unit(unit), m_position(position) {}

    /// Collects a namespace's variables, and the inside of the one declaration that contains the position.
    void addNamespace(Statements statements, Span visibleIn) {
        for (const Statement& statement : statements) {
            const bool isAround = isIn(m_position, statement.span) && statement.kind != StatementKind::Change;
            if (statement.kind == StatementKind::Declaration && !statement.namesType &&
                statement.span.end <= m_position) {
                const std::size_t first = locals.size();
                addDeclared(statement, visibleIn);
                std::ranges::for_each(std::span(locals).subspan(first), [](Local& local) { local.isGlobal = true; });
            } else if (isAround && statement.kind == StatementKind::Namespace) {
                addNamespace(statement.body, visibleIn);
            } else if (isAround) {
                addInside(statement, statement.span);
            }
        }
    }

    std::vector<Local> locals;

private:
    void addVariable(const Statement& statement, const Node& name, Span visibleIn) {
        Local local{.name = name.text,
                    .span = name.span,
                    .visibleIn = visibleIn,
                    .type = statement.specifiers,
                    .declarator = statement.declarator,
                    .statement = &statement};
        if (statement.specifiers == Span()) {
            splitUnparsed(local);
        } else if (&name == &statement.target && statement.kind == StatementKind::Declaration) {
            const bool isArray = statement.qualifiers.isArray;
            local.isPointer = statement.type.kind == NodeKind::Pointer && !isArray;
            local.typeNode = local.isPointer ? statement.type.children.data() : &statement.type;
            local.value =
                statement.value.isAbsent() || statement.value.kind == NodeKind::Broken ? nullptr : &statement.value;
        } else {
            local.isPointer = hasAny(m_unit.tokensIn({statement.declarator.begin, name.span.begin}), "*");
        }
        locals.push_back(std::move(local));
    }

    /// Separates a type from its name. In a declaration whose value was not understood, the first name still has its
    /// type before it.
    void splitUnparsed(Local& local) const {
        const TokenSpan all = m_unit.tokensIn(local.statement->span);
        const TokenSpan before = m_unit.tokensIn({local.statement->span.begin, local.span.begin});
        const auto pointer = std::ranges::find_if(before, [](const Token& token) { return isAny(token, "* &"); });
        if (pointer == before.begin() || hasAny(before, "= ( [ struct") || !all.back().is(";")) {
            local.kind = Local::Kind::Unparsed;
            return;
        }
        local.type = spanOf({before.begin(), pointer});
        local.declarator = {local.type.end, all.back().span.begin};
        local.isPointer = hasAny({pointer, before.end()}, "*");
    }

    void addType(const Statement& statement, const Node& name, Span visibleIn) {
        locals.push_back({.kind = Local::Kind::Type,
                          .name = name.text,
                          .span = name.isAbsent() ? statement.span : name.span,
                          .visibleIn = visibleIn,
                          .declarator = statement.span,
                          .statement = &statement});
    }

    /// The names that `statement` itself declares.
    void addDeclared(const Statement& statement, Span visibleIn) {
        const StatementKind kind = statement.kind;
        if (statement.namesType || kind == StatementKind::Record || kind == StatementKind::Namespace ||
            (kind == StatementKind::Using && m_unit.tokensIn(statement.span).front().is("using"))) {
            addType(statement, statement.target, visibleIn);
            for (const Statement& enumerator :
                 kind == StatementKind::Namespace ? Statements(statement.body) : Statements()) {
                addType(statement, enumerator.target, visibleIn);
            }
        } else if (statement.target.kind == NodeKind::Tuple) {
            std::ranges::for_each(statement.target.children,
                                  [&](const Node& name) { addVariable(statement, name, visibleIn); });
        } else if (kind == StatementKind::Declaration || kind == StatementKind::ForEach ||
                   kind == StatementKind::Function) {
            addVariable(statement, statement.target, visibleIn);
        }
    }

    /// In code that was not understood, collects each name that is placed as it would be in a declaration.
    void addUnparsed(Span span, std::size_t end) {
        const TokenSpan tokens = m_unit.tokensIn(span);
        bool isBinding = false;
        for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
            const Token& before = tokens[at - 1];
            isBinding = tokens[at].is("[") ? isAny(before, "auto & &&") : isBinding && !before.is("]");
            const Token& type = isAny(before, "* &") && at > 1 ? tokens[at - 2] : before;
            const Local* const known = lookUp(locals, type.text, type.span.begin);
            const bool followsType =
                type.is(">") || (type.kind == TokenKind::Name && !isAny(type, "return else case new") &&
                                 (known == nullptr || known->kind != Local::Kind::Variable));
            const bool isRead = std::ranges::count(locals, tokens[at].span, &Local::span) > 0;
            if (tokens[at].kind == TokenKind::Name && !isRead &&
                (isBinding || (followsType && isAny(tokens[at + 1], "= ( { ; , [ ) :")))) {
                locals.push_back({Local::Kind::Unparsed,
                                  std::string(tokens[at].text),
                                  tokens[at].span,
                                  {tokens[at].span.begin, end}});
            }
        }
    }

    void addParameters(const Signature& signature, Span visibleIn) {
        for (const auto* parameters : {&signature.templateParameters, &signature.parameters}) {
            for (const Parameter& one : *parameters) {
                const bool isPointer = one.type.kind == NodeKind::Pointer;
                locals.push_back({.kind = parameters == &signature.parameters ? Local::Kind::Variable
                                                                              : Local::Kind::TemplateParameter,
                                  .name = one.name,
                                  .span = one.span,
                                  .visibleIn = visibleIn,
                                  .type = one.type.span,
                                  .declarator = one.span,
                                  .typeNode = isPointer ? &one.type.children.front() : &one.type,
                                  .isPointer = isPointer});
            }
        }
    }

    /// A class's members, and those of its bases, are in scope in all of it and in its methods.
    void addMembers(const Statement& record, Span visibleIn) {
        if (!m_records.insert(&record).second) {
            return;
        }
        addMembersOfAll(record.signature->bases, visibleIn);
        for (const Statement& member : record.body) {
            if (member.kind == StatementKind::Function) {
                locals.push_back({Local::Kind::Method, member.target.text, member.target.span, visibleIn});
            } else {
                addDeclared(member, visibleIn);
            }
        }
    }

    void addMembersOfAll(std::span<const Node> classes, Span visibleIn) {
        for (const Node& name : classes) {
            for (const Statement* record : m_host.named(name.text)) {
                if (record->kind == StatementKind::Record) {
                    addMembers(*record, visibleIn);
                }
            }
        }
    }

    void addClass(const Statement& record, Span span) {
        addMembers(record, span);
        if (const Statement* member = statementAt(record.body, m_position)) {
            addInside(*member, member->span);
        } else if (isIn(m_position, span)) {
            // A constructor, which the parser steps over.
            const auto before = std::views::reverse(record.body);
            const auto last =
                std::ranges::find_if(before, [&](const Statement& one) { return one.span.end <= m_position; });
            addUnparsed({last != before.end() ? last->span.end : span.begin, m_position}, span.end);
        }
    }

    void addBlock(Statements statements, std::size_t end) {
        for (const Statement& statement : statements) {
            const bool isLoop = statement.kind == StatementKind::ForEach;
            addDeclared(statement, {std::max(statement.span.begin, statement.declarator.begin),
                                    isLoop ? statement.span.end : end});
            if (statement.kind == StatementKind::Assignment ||
                (statement.kind == StatementKind::Change && statement.type.isAbsent())) {
                if (const Local* changed = lookUp(locals, rootOf(statement.target).text, statement.target.span.begin)) {
                    locals[changed - locals.data()].lastChange = statement.span.begin;
                }
            }
            const bool isUnparsed = statement.value.kind == NodeKind::Broken &&
                                    statement.kind != StatementKind::Change && statement.specifiers == Span() &&
                                    statement.body.empty();
            if (isUnparsed && std::exchange(m_lastUnparsed, statement.span) != statement.span) {
                addUnparsed(statement.span, end);
            } else if (statement.kind != StatementKind::Namespace) {
                addInside(statement, statement.span);
            }
        }
    }

    void addInside(const Statement& statement, Span span) {
        if (statement.kind == StatementKind::Function) {
            addMembersOfAll(statement.signature->bases, span);
        }
        if (statement.signature) {
            addParameters(*statement.signature, span);
        }
        if (statement.kind == StatementKind::Record) {
            addClass(statement, span);
            return;
        }
        if (statement.value.kind == NodeKind::Broken) {
            addUnparsed({span.begin, statement.body.empty() ? span.end : statement.body.front().span.begin}, span.end);
        }
        static_cast<void>(findNode(statement, [&](const Node& node) {
            if (node.lambda) {
                addLambda(node);
            }
            return false;
        }));
        for (const Statements block : {Statements(statement.body), Statements(statement.otherwise)}) {
            const bool isFirstOfTwo =
                block.data() == statement.body.data() && statement.kind == StatementKind::If && !block.empty();
            addBlock(block, isFirstOfTwo ? block.back().span.end : span.end);
        }
    }

    void addLambda(const Node& lambda) {
        for (const Node& copy : lambda.children) {
            // `[n = size + 1]` declares a name; `[n]` does not.
            if (const Node& value = copy.children.front(); value.span != copy.span) {
                locals.push_back({.name = copy.text,
                                  .span = copy.span,
                                  .visibleIn = {value.span.end, lambda.span.end},
                                  .declarator = {copy.span.begin, value.span.end},
                                  .value = &value});
            }
        }
        addInside(*lambda.lambda, lambda.span);
    }

    const HostCode& m_host;
    const TranslationUnit& m_unit;
    std::size_t m_position;
    std::set<const Statement*> m_records;
    Span m_lastUnparsed;
};

} // namespace

const Node* findNode(const Statement& statement, const std::function<bool(const Node&)>& matches) {
    const Node* const found = findIn(statement.value, matches);
    return found != nullptr ? found : findIn(statement.target, matches);
}

const Local* lookUp(std::span<const Local> locals, std::string_view name, std::size_t position) {
    const auto found = std::ranges::find_if(locals.rbegin(), locals.rend(), [&](const Local& local) {
        return isIn(position, local.visibleIn) && local.name == name;
    });
    return found != locals.rend() ? &*found : nullptr;
}

std::vector<const Local*> localsNamedIn(Span span, std::span<const Local> locals, const TranslationUnit& unit) {
    std::vector<const Local*> named;
    for (const Token& token : unit.tokensIn(span)) {
        const bool isMember = &token != unit.tokens().data() && isAny(*(&token - 1), ". -> ::");
        const Local* local =
            token.kind == TokenKind::Name && !isMember ? lookUp(locals, token.text, token.span.begin) : nullptr;
        // A name that only appears to be declared inside the span does not hide an outer one.
        while (local != nullptr && local->kind == Local::Kind::Unparsed && isIn(local->span.begin, span)) {
            local = lookUp(locals.first(local - locals.data()), token.text, token.span.begin);
        }
        if (local != nullptr && !isIn(local->span.begin, span)) {
            named.push_back(local);
        }
    }
    return named;
}

HostCode::HostCode(const TranslationUnit& unit, const Catalogue& catalogue, std::span<const PinnedValue> pinned)
    : m_unit(unit), m_library(catalogue), m_program(unit.program()) {
    TokenStream stream(unit.tokens());
    m_program.statements = CppParser(stream, {.isProgram = true, .commas = Commas::Everywhere}).run();
    skipDataLoops(m_program.statements);
    for (const PinnedValue& one : pinned) {
        pin(m_program.statements, one);
    }
    index(m_program.statements, m_named);
}

std::vector<const Statement*> HostCode::pathTo(std::size_t position) const {
    std::vector<const Statement*> path;
    if (const Statement* outermost = statementAt(m_program.statements, position)) {
        addPath(*outermost, position, path);
    }
    return path;
}

std::vector<Local> HostCode::localsAround(std::size_t position) const {
    DeclarationCollector collector(*this, m_unit, position);
    collector.addNamespace(m_program.statements, {0, m_unit.text().size()});
    return std::move(collector.locals);
}

std::vector<const Statement*> HostCode::named(std::string_view name) const {
    const auto [first, last] = m_named.equal_range(name);
    const auto statements = std::views::values(std::ranges::subrange(first, last));
    return {statements.begin(), statements.end()};
}

Interpreter& HostCode::interpreter() {
    if (!m_interpreter) {
        m_interpreter.emplace(m_program, m_unit.text(), m_library).runAndKeepEnvironments();
    }
    return *m_interpreter;
}

std::optional<Environment> HostCode::placeOf(std::size_t position) {
    const std::vector<const Statement*> path = pathTo(position);
    return path.empty() ? std::nullopt : interpreter().environmentOf(*path.back());
}

bool HostCode::mayReach(std::size_t position) {
    const auto leadsElsewhere = [&](const Statement* statement) {
        const std::optional<Environment> place =
            statement->kind == StatementKind::If ? interpreter().environmentOf(*statement) : std::nullopt;
        const Term condition = place ? interpreter().answer(statement->value, *place).term : Failure();
        const Integer* const truth = condition.integer();
        return truth != nullptr && truth->isKnown() &&
               statementAt(truth->number() != 0 ? statement->body : statement->otherwise, position) == nullptr;
    };
    return placeOf(position) && std::ranges::none_of(pathTo(position), leadsElsewhere);
}

Term HostCode::valueOf(const Node& expression, std::size_t position) {
    const std::vector<Local> locals = localsAround(position);
    const Node* const unparsed = findIn(expression, [&](const Node& name) {
        const Local* const local = name.kind == NodeKind::Name ? lookUp(locals, name.text, position) : nullptr;
        return local != nullptr && local->kind == Local::Kind::Unparsed;
    });
    const std::optional<Environment> place = unparsed == nullptr ? placeOf(position) : std::nullopt;
    return place ? interpreter().answer(expression, *place).term : Failure();
}

std::optional<std::int64_t> HostCode::sizeOf(const Node& expression, std::size_t position) {
    const Term term = valueOf(expression, position);
    const Integer* const number = term.integer();
    return number != nullptr && number->isKnown() && number->number() > 0 ? std::optional(number->number())
                                                                          : std::nullopt;
}

} // namespace warplens::frontend
