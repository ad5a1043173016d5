// Statements that bind names.

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

Flow Interpreter::execute(std::span<const Statement> statements, Scope& scope) {
    const auto depth = m_budget.deeper();
    for (const Statement& statement : statements) {
        // A function's result depends on the warnings of all that it did. A listed name depends only on what it
        // mentions.
        const WarningIds outer = m_warnings.current();
        if (statement.assumption != 0) {
            m_warnings.add(statement.assumption);
        }
        const Flow flow = execute(statement, scope);
        if (flow != Flow::Next && (!m_control.frame().isOutermost || scope.kind != Scope::Kind::Global)) {
            return flow;
        }
        if (statement.kind != StatementKind::If || m_control.frame().isOutermost ||
            scope.kind != Scope::Kind::Function) {
            m_warnings.restore(outer);
        }
    }
    return Flow::Next;
}

Flow Interpreter::execute(const Statement& statement, Scope& scope) {
    if (!scope.isListed) {
        m_budget.step(statement.span);
    }
    if (m_keepsEnvironments && m_heap.isEager() && m_environments.try_emplace(&statement, m_heap.now(scope)).second) {
        m_uninstantiated.analyseLambdas(statement.value, scope);
    }
    m_library.observe(statement, m_heap.now(scope), *this);
    switch (statement.kind) {
    case StatementKind::Expression:
        runExpression(statement, scope);
        break;
    case StatementKind::Declaration:
        declare(statement, scope);
        break;
    case StatementKind::Assignment:
        m_assignments.assign(statement, scope);
        break;
    case StatementKind::Assertion:
        checkAssertion(statement, scope);
        return scope.assertion && scope.kind == Scope::Kind::Function && !scope.isListed ? Flow::Return : Flow::Next;
    case StatementKind::If:
        return m_control.branch(statement, scope);
    case StatementKind::While:
    case StatementKind::ForEach:
        return m_control.loop(statement, scope);
    case StatementKind::Return:
    case StatementKind::Break:
    case StatementKind::Continue:
        return m_control.jump(statement, scope);
    case StatementKind::Block:
        return m_control.block(statement.body, scope);
    case StatementKind::Namespace:
    case StatementKind::Using:
        enter(statement, scope);
        break;
    case StatementKind::Import:
        m_program.imports.contains(&statement) ? m_modules.bind(statement, scope)
                                               : m_names.bindImport(statement, scope);
        break;
    case StatementKind::Record:
    case StatementKind::Function:
        define(statement, scope);
        break;
    case StatementKind::Change:
        m_assignments.invalidate(statement, scope);
        break;
    case StatementKind::Delete:
        m_python.remove(statement, scope);
        break;
    case StatementKind::Global:
        m_python.declareOuter(statement, scope);
        break;
    case StatementKind::Prose:
        break;
    }
    return Flow::Next;
}

Term Interpreter::evaluateNow(const Node& node, Scope& scope) {
    const auto work = [&] { return evaluate(node, m_heap.now(scope)); };
    return scope.isListed && !m_control.isLooping() ? m_budget.withOwnLimit(node.span, work) : work();
}

void Interpreter::runExpression(const Statement& statement, Scope& scope) {
    const Node& value = statement.value;
    const Node& root = rootOf(value);
    const Binding* const callee = value.kind == NodeKind::Call ? lookUp(root.text, m_heap.now(scope)) : nullptr;
    const Statement* const declaration = callee != nullptr ? callee->statement : nullptr;
    const bool mayPointAtFunction = declaration != nullptr && !declaration->namesType &&
                                    &root == &value.children.front() &&
                                    (declaration->value.isAddress || declaration->value.hasAngles);
    const bool callsSource =
        mayPointAtFunction || (callee != nullptr && callee->term && isFunctionValue(*callee->term));
    if (callsSource || (m_program.language == Language::Python && !value.isAbsent())) {
        // A later change of a list does not reach back to this statement.
        const Term result = evaluateNow(value, scope);
        if (!result.isNone() || value.kind != NodeKind::Call) {
            list(statement, statement.target,
                 m_heap.bind(scope, {}, attempt(value.span, [&] { return snapshotOf(result); }), &statement), scope);
        }
    } else if (scope.isListed && !value.isAbsent()) {
        list(statement, statement.target, m_heap.bind(scope, {}, {}, &statement), scope);
    }
}

void Interpreter::declare(const Statement& statement, Scope& scope) {
    if (statement.signature) {
        define(statement, scope);
        return;
    }
    if (statement.target.kind != NodeKind::Name) {
        m_assignments.assign(statement, statement.target, evaluateNow(statement.value, scope), scope);
        return;
    }
    Binding& binding = m_heap.bind(scope, statement.target.text, {}, &statement);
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
    if (const Binding* used = scope.isListed && root.hasAngles ? lookUp(root.text, m_heap.now(scope)) : nullptr;
        used != nullptr && used->term) {
        const Term term = m_budget.withOwnLimit(statement.span, [&] { return force(binding); });
        if (term.failure() != nullptr && term.failure()->cause == Failure::Cause::Assertion &&
            m_control.frame().assertionsAreFatal && !m_control.frame().doubt && !m_fatal) {
            m_fatal = term;
        }
    }
}

void Interpreter::defineRecord(const Statement& statement, Scope& scope) {
    const std::string& name = statement.target.text;
    const bool isPython = statement.target.language == Language::Python;
    Scope& record = m_heap.newScope(isPython ? Scope::Kind::Class : Scope::Kind::Struct, &scope);
    record.isListed = scope.isListed && !isIncluded(statement.span);
    if (!name.empty()) {
        record.label += name + (isPython ? "." : "::");
    }
    record.description = name;
    // In Python the name still has its old value while the class is made.
    m_heap.bind(scope, isPython ? "" : std::string_view(name), record);
    m_templates.defineMembers(statement, record);
    m_heap.bind(scope, isPython ? std::string_view(name) : "", record);
    if (name.empty() && scope.kind == Scope::Kind::Struct) {
        scope.bases.emplace_back(record); // The members of an anonymous struct or union belong to the one around it.
    }
    if (isPython && statement.signature->bases.size() == 1 && statement.signature->bases.front().text == "Enum") {
        m_python.makeEnumerators(statement, record);
    }
    if (isPython && scope.isListed) {
        m_uninstantiated.enqueue(record, statement);
    }
    m_python.decorate(statement, record, scope);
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
        overloads = &m_functions.newOverloadSet(statement, m_heap.now(scope));
        m_heap.bind(scope, name, Callable{overloads});
    }
    overloads->definitions.push_back(&statement);
    if (!statement.target.hasAngles && (overloads->primary == nullptr || !statement.isAuxiliary)) {
        overloads->primary = &statement;
    }
    const bool seesAll = isPython || (scope.kind == Scope::Kind::Struct && statement.kind == StatementKind::Function);
    overloads->env = {&scope, seesAll ? endOfTime : m_heap.clock()};
    if (scope.isListed && !statement.isAuxiliary && scope.kind != Scope::Kind::Class && !isIncluded(statement.span)) {
        m_uninstantiated.enqueue(Callable{overloads}, statement);
    }
    m_python.decorate(statement, Callable{overloads}, scope);
}

void Interpreter::checkAssertion(const Statement& statement, Scope& scope) {
    const auto isolated = m_warnings.isolate();
    const Term term = evaluateNow(statement.value, scope);
    const Term holds =
        term.failure() != nullptr ? term : attempt(statement.span, [&] { return truth(isTrue(term), Language::Cpp); });
    const bool isPython = m_program.language == Language::Python;
    if (holds.failure() != nullptr || isTrue(holds) || m_control.frame().doubt ||
        (isPython && m_control.frame().mayHaveReturned)) {
        return;
    }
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
    if (m_control.frame().assertionsAreFatal && !m_fatal) {
        m_fatal = failure;
    }
    if (owner->kind == Scope::Kind::Global || owner->kind == Scope::Kind::Namespace) {
        owner->assertion.reset(); // It is fatal to the subject, but the names keep their values.
    }
}

void Interpreter::enter(const Statement& statement, Scope& scope) {
    const std::string& name = statement.target.text;
    if (statement.kind == StatementKind::Using) {
        if (const Term used = evaluateNow(statement.value, scope); used.scope() != nullptr) {
            scope.bases.insert(scope.bases.begin(), used);
        }
    } else if (name.empty()) {
        execute(statement.body, scope);
    } else {
        const Binding* const earlier = scope.bindings.contains(name) ? scope.member(name) : nullptr;
        Scope* inside = earlier != nullptr && earlier->term ? earlier->term->scope() : nullptr;
        if (inside == nullptr) {
            inside = &m_heap.newScope(Scope::Kind::Namespace, &scope);
            inside->isListed = scope.isListed;
            inside->description = name;
            m_heap.bind(scope, name, *inside);
        }
        execute(statement.body, *inside);
    }
}

void Interpreter::list(const Statement& statement, const Node& target, Binding& binding, const Scope& scope) {
    if (!isIncluded(statement.span)) {
        m_listing.add(statement, target, binding, scope, m_budget.depth() == 1);
    }
}

} // namespace warplens
