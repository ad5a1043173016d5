// Statements that bind names.

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/copy_checks.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxCheckedCopies = 1024;

/// CuTe's own `copy`, with an atom and two tensors.
bool isCopyOfCute(const Node& call) {
    const Node& callee = call.children.front();
    const std::string path = pathOf(callee);
    const auto positional =
        std::ranges::count_if(call.children, [](const Node& part) { return part.kind != NodeKind::Keyword; });
    return !callee.hasAngles &&
           (isAmong(path, "copy cute::copy cute.copy") ? positional == 4
                                                       : isAmong(path, "copy_if cute::copy_if") && positional == 5);
}

} // namespace

Interpreter::Flow Interpreter::execute(std::span<const Statement> statements, Scope& scope) {
    const Scoped depth(m_depth, m_depth + 1);
    for (const Statement& statement : statements) {
        // What a function returns rests on all that it did. A listed name rests only on what it mentions.
        const WarningIds outer = m_notes;
        if (statement.assumption != 0) {
            note(statement.assumption);
        }
        const Flow flow = execute(statement, scope);
        if (flow != Flow::Next && (!m_frame->isOutermost || scope.kind != Scope::Kind::Global)) {
            return flow;
        }
        if (statement.kind != StatementKind::If || m_frame->isOutermost || scope.kind != Scope::Kind::Function) {
            m_notes = outer;
        }
    }
    return Flow::Next;
}

Interpreter::Flow Interpreter::execute(const Statement& statement, Scope& scope) {
    if (!scope.isListed) {
        step(statement.span);
    }
    if (m_keepsEnvironments && m_isEager && m_environments.try_emplace(&statement, now(scope)).second) {
        analyseLambdas(statement.value, scope);
    }
    if (statement.kind == StatementKind::Using || (statement.isAuxiliary && statement.value.kind == NodeKind::Member)) {
        m_usedNamespaces.insert(pathOf(statement.value));
    }
    switch (statement.kind) {
    case StatementKind::Expression:
        runExpression(statement, scope);
        break;
    case StatementKind::Declaration:
        declare(statement, scope);
        break;
    case StatementKind::Assignment:
        assign(statement, scope);
        break;
    case StatementKind::Assertion:
        checkAssertion(statement, scope);
        return scope.assertion && scope.kind == Scope::Kind::Function && !scope.isListed ? Flow::Return : Flow::Next;
    case StatementKind::If:
        return branch(statement, scope);
    case StatementKind::While:
    case StatementKind::ForEach:
        return loop(statement, scope);
    case StatementKind::Return:
    case StatementKind::Break:
    case StatementKind::Continue:
        return jump(statement, scope);
    case StatementKind::Block:
        return block(statement.body, scope);
    case StatementKind::Namespace:
    case StatementKind::Using:
    case StatementKind::Import:
        enter(statement, scope);
        break;
    case StatementKind::Record:
    case StatementKind::Function:
        define(statement, scope);
        break;
    case StatementKind::Change:
        invalidate(statement, scope);
        break;
    case StatementKind::Delete:
        remove(statement, scope);
        break;
    case StatementKind::Global:
        declareOuter(statement, scope);
        break;
    case StatementKind::Prose:
        break;
    }
    return Flow::Next;
}

/// A listed statement has the limits to itself. Any other is part of the evaluation that called for it.
Term Interpreter::evaluateNow(const Node& node, Scope& scope) {
    const auto work = [&] { return evaluate(node, now(scope)); };
    return scope.isListed && !m_isLooping ? withOwnLimit(node.span, work) : work();
}

void Interpreter::list(const Statement& statement, const Node& target, Binding& binding, const Scope& scope) {
    const std::string name = pathOf(target);
    const bool isLoopStep =
        statement.isAuxiliary && statement.kind == StatementKind::Assignment && target.kind == NodeKind::Name;
    if (!scope.isListed || isLoopStep || &statement == &m_unlisted || &statement == &m_copied ||
        (name == "_" && target.language == Language::Python)) {
        return;
    }
    // The source spells Python's private name `_A__n` as `__n`.
    const bool isMangled = target.language == Language::Python && holds(target.text, "__") &&
                           !m_source.substr(0, target.span.end).ends_with(target.text);
    const std::size_t length =
        std::min(target.text.size() - (isMangled ? target.text.find("__") : 0), target.span.end - target.span.begin);
    ListingEntry entry{
        name,        {target.span.end - length, target.span.end}, &statement, &binding, &scope, statement.isAuxiliary,
        m_depth == 1};
    const auto [found, isNew] = m_entryOf.emplace(&target, m_entries.size());
    if (isNew) {
        m_entries.push_back(std::move(entry));
    } else {
        m_entries[found->second] = std::move(entry);
    }
}

void Interpreter::runExpression(const Statement& statement, Scope& scope) {
    const Node& value = statement.value;
    const Node& root = rootOf(value);
    const Binding* const callee = value.kind == NodeKind::Call ? lookUp(root.text, now(scope)) : nullptr;
    const bool callsSource = callee != nullptr && callee->term && callee->term->callable() != nullptr;
    if (value.kind == NodeKind::Call && scope.isListed && !callsSource && !m_frame->mayBeDiscarded &&
        isCopyOfCute(value) && std::ranges::count(m_copies, &value, &std::pair<const Node*, Environment>::first) == 0 &&
        m_copies.size() < maxCheckedCopies) {
        m_copies.emplace_back(&value, now(scope));
    }
    if (callsSource || (m_program.language == Language::Python && !value.isAbsent())) {
        // A later change of a list does not reach back to this statement.
        const Term result = evaluateNow(value, scope);
        if (!result.isNone() || value.kind != NodeKind::Call) {
            list(statement, statement.target,
                 bind(scope, {}, attempt(value.span, [&] { return snapshotOf(result); }), &statement), scope);
        }
    } else if (scope.isListed && !value.isAbsent()) {
        list(statement, statement.target, bind(scope, {}, {}, &statement), scope);
    }
}

std::vector<Diagnostic> Interpreter::faultyCopies() {
    std::vector<Diagnostic> faults;
    for (const auto& [call, env] : m_copies) {
        const std::size_t source = call->children.front().text == "copy_if" ? 3 : 2;
        const auto argument = [&, node = call, at = env](std::size_t index) {
            return answer(node->children[index], at).term;
        };
        const Term mover = argument(1);
        const bool isTiled = mover.get<TiledCopy>() != nullptr || mover.get<ThreadCopy>() != nullptr;
        const CopyAtom* const atom = isTiled ? &asTiledCopy(*mover.value()).atom : mover.get<CopyAtom>();
        const Term from = atom != nullptr ? argument(source) : mover;
        const Term to = atom != nullptr ? argument(source + 1) : mover;
        std::optional<std::string> fault;
        if (mover.get<ThreadCopy>() != nullptr && call->language == Language::Cpp) {
            fault = "it takes the tiled copy, and not one thread's slice of it";
        } else if (from.get<Tensor>() != nullptr && to.get<Tensor>() != nullptr && atom != nullptr) {
            fault = faultOfCopy(*atom, *from.get<Tensor>(), *to.get<Tensor>());
        }
        if (fault) {
            faults.push_back({"CuTe does not compile this copy: " + *fault, {}, call->span});
        }
    }
    return faults;
}

void Interpreter::declare(const Statement& statement, Scope& scope) {
    if (statement.signature) {
        define(statement, scope);
        return;
    }
    if (statement.target.kind != NodeKind::Name) {
        assign(statement, statement.target, evaluateNow(statement.value, scope), scope);
        return;
    }
    Binding& binding = bind(scope, statement.target.text, {}, &statement);
    binding.qualifiers = statement.qualifiers;
    const bool isStorage =
        statement.isAuxiliary && (statement.value.isAbsent() || statement.value.kind == NodeKind::Member);
    if (!isStorage) {
        list(statement, statement.target, binding, scope);
    }
    if (statement.value.kind == NodeKind::Lambda || (statement.isField && !statement.type.isAbsent())) {
        static_cast<void>(force(binding));
    }
    // A compiler would instantiate the source's template here, and check its assertions.
    const Node& root = rootOf(statement.value.isAbsent() ? statement.type : statement.value);
    if (const Binding* used = scope.isListed && root.hasAngles ? lookUp(root.text, now(scope)) : nullptr;
        used != nullptr && used->term) {
        const Term term = withOwnLimit(statement.span, [&] { return force(binding); });
        if (term.failure() != nullptr && term.failure()->cause == Failure::Cause::Assertion &&
            m_frame->assertionsAreFatal && !m_frame->doubt && !m_fatal) {
            m_fatal = term;
        }
    }
}

void Interpreter::defineRecord(const Statement& statement, Scope& scope) {
    const std::string& name = statement.target.text;
    const bool isPython = statement.target.language == Language::Python;
    Scope& record = newScope(isPython ? Scope::Kind::Class : Scope::Kind::Struct, &scope);
    record.isListed = scope.isListed;
    if (!name.empty()) {
        record.label += name + (isPython ? "." : "::");
    }
    record.description = name;
    // In Python the name still has its old value while the class is made.
    bind(scope, isPython ? "" : std::string_view(name), record);
    defineMembers(statement, record);
    bind(scope, isPython ? std::string_view(name) : "", record);
    if (isPython && statement.signature->bases.size() == 1 && statement.signature->bases.front().text == "Enum") {
        makeEnumerators(statement, record);
    }
    if (isPython && scope.isListed) {
        m_pending.emplace_back(record, &statement);
    }
    decorate(statement, record, scope);
}

void Interpreter::define(const Statement& statement, Scope& scope) {
    if (statement.kind == StatementKind::Record && !statement.signature->isTemplate) {
        if (!statement.isAuxiliary) {
            defineRecord(statement, scope);
        }
        return;
    }
    const std::string& name = statement.target.text;
    const bool isPython = statement.target.language == Language::Python;
    const Binding* const earlier = isPython || !scope.bindings.contains(name) ? nullptr : scope.member(name);
    OverloadSet* overloads = earlier != nullptr && earlier->term && earlier->term->callable() != nullptr
                                 ? earlier->term->callable()->overloads
                                 : nullptr;
    if (overloads == nullptr || (overloads->definitions.front()->kind != statement.kind)) {
        overloads = &newOverloadSet(statement, now(scope));
        bind(scope, name, Callable{overloads});
    }
    overloads->definitions.push_back(&statement);
    const bool seesAll = isPython || (scope.kind == Scope::Kind::Struct && statement.kind == StatementKind::Function);
    overloads->env = {&scope, seesAll ? endOfTime : m_clock};
    if (isAmong(name, "MMA_Traits Copy_Traits")) {
        m_traits.insert_or_assign(name, Callable{overloads});
    }
    if (scope.isListed && !statement.isAuxiliary && scope.kind != Scope::Kind::Class) {
        m_pending.emplace_back(Callable{overloads}, &statement);
    }
    decorate(statement, Callable{overloads}, scope);
}

void Interpreter::checkAssertion(const Statement& statement, Scope& scope) {
    const Scoped notes(m_notes, {});
    const Term term = evaluateNow(statement.value, scope);
    const Term holds =
        term.failure() != nullptr ? term : attempt(statement.span, [&] { return truth(isTrue(term), Language::Cpp); });
    if (holds.failure() != nullptr || isTrue(holds) || m_frame->doubt) {
        return;
    }
    const bool isPython = m_program.language == Language::Python;
    const bool isRaise = isPython && statement.value.kind == NodeKind::Number;
    const std::string what =
        isRaise ? "this raises an error" : fmt::format("this {} fails", isPython ? "assert" : "static_assert");
    const Term failure = Failure{
        {statement.type.kind == NodeKind::String ? what + ": " + shortened(printable(statement.type.text), 200) : what,
         {},
         statement.value.span},
        Failure::Cause::Assertion};
    Scope* owner = &scope;
    while (owner->kind == Scope::Kind::Block) {
        owner = owner->parent;
    }
    owner->assertion = owner->assertion.value_or(failure);
    if (m_frame->assertionsAreFatal && !m_fatal) {
        m_fatal = failure;
    }
    if (owner->kind == Scope::Kind::Global || owner->kind == Scope::Kind::Namespace) {
        owner->assertion.reset(); // It is fatal to the subject, but the names keep their values.
    }
}

void Interpreter::enter(const Statement& statement, Scope& scope) {
    const std::string& name = statement.target.text;
    if (statement.kind == StatementKind::Import) {
        CallSite site{.name = unqualified(statement.value.text),
                      .nameSpan = statement.span,
                      .span = statement.span,
                      .language = Language::Python,
                      .context = &m_context};
        const std::string path = "." + statement.value.text;
        if (name == "*") {
            (path.starts_with(".cutlass") || path.starts_with(".cute.") ? m_hasDslImport : m_hasForeignImport) = true;
        } else {
            bind(scope, name, undeclared({.path = path, .isModule = true}, site, now(scope)));
        }
    } else if (statement.kind == StatementKind::Using) {
        if (const Term used = evaluateNow(statement.value, scope); used.scope() != nullptr) {
            scope.bases.insert(scope.bases.begin(), used);
        }
    } else if (name.empty()) {
        execute(statement.body, scope);
    } else {
        const Binding* const earlier = scope.bindings.contains(name) ? scope.member(name) : nullptr;
        Scope* inside = earlier != nullptr && earlier->term ? earlier->term->scope() : nullptr;
        if (inside == nullptr) {
            inside = &newScope(Scope::Kind::Namespace, &scope);
            inside->isListed = scope.isListed;
            inside->description = name;
            bind(scope, name, *inside);
        }
        execute(statement.body, *inside);
    }
}

} // namespace warplens
