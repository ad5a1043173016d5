#include "core/lang/eval/interpreter/assignments.hpp"

#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/containers.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

struct OwningScope {
    Scope* scope = nullptr;
    bool isOutsideFunction = false;
};

/// Returns the scope in which a C++ assignment to `name` binds: that of its declaration, if it has one.
OwningScope cppScopeOf(std::string_view name, Scope& scope) {
    bool isOutsideFunction = false;
    for (Scope* outer = &scope; outer != nullptr; outer = outer->parent) {
        if (outer->bindings.contains(name)) {
            return {outer, isOutsideFunction};
        }
        isOutsideFunction = isOutsideFunction || outer->kind == Scope::Kind::Function;
    }
    Scope* home = &scope;
    while (home->kind == Scope::Kind::Block && home->isListed && home->parent != nullptr) {
        home = home->parent;
    }
    return {home};
}

OwningScope pythonScopeOf(std::string_view name, Scope& scope) {
    const auto outer = std::ranges::find(scope.outerNames, name, &std::pair<std::string_view, Scope*>::first);
    return outer != scope.outerNames.end() ? OwningScope{outer->second, true} : OwningScope{&scope};
}

/// Unpacks `term` into `count` terms. The one at `starred`, if there is one, takes all that are left over.
std::vector<Term> unpacked(const Term& term, std::size_t count, std::size_t starred) {
    std::vector<Term> items = itemsOf(term);
    if (starred < count && items.size() + 1 >= count) {
        const auto first = items.begin() + static_cast<std::ptrdiff_t>(starred);
        const auto last = items.end() - static_cast<std::ptrdiff_t>(count - starred - 1);
        Term rest = Term::ofItems({first, last}, Collection::Kind::List);
        items.insert(items.erase(first, last), std::move(rest));
    }
    if (items.size() != count) {
        throw InputError(fmt::format("{} values cannot be unpacked into {} names", items.size(), count));
    }
    return items;
}

bool isRunTimeNumber(const Term& term) {
    return term.real() != nullptr || (term.integer() != nullptr && !term.integer()->isStatic());
}

/// Converts a term that is assigned to an item. In C++ the item keeps its type.
Term asItemOf(const Term& owner, const Term& key, const Term& term, Language language) {
    const std::optional<Term> before = language == Language::Cpp ? itemAt(owner, key) : std::nullopt;
    return before && isRunTimeNumber(*before) ? converted(term, *before) : term;
}

/// Returns true for a bit-field, a property, and any attribute of a class with `__setattr__`.
bool isIntercepted(const Scope& object, std::string_view name) {
    const Binding* const member = object.member(name);
    const Statement* const declaration = member != nullptr ? member->statement : nullptr;
    const bool isDecorated = member != nullptr && declaration == nullptr &&
                             member->env.scope->kind == Scope::Kind::Class && member->term &&
                             member->term->failure() != nullptr;
    return isDecorated || object.member("__setattr__") != nullptr ||
           (declaration != nullptr && declaration->type.kind == NodeKind::Broken);
}

} // namespace

Assignments::Assignments(Interpreter& interpreter)
    : m_interpreter(interpreter), m_program(interpreter.program()), m_library(interpreter.library()),
      m_budget(interpreter.budget()), m_heap(interpreter.heap()) {}

void Assignments::assign(const Statement& statement, Scope& scope) {
    const Node& value = statement.value;
    const Term target = statement.isInPlace ? m_interpreter.evaluateNow(statement.target, scope) : Term::none();
    if (target.container() == nullptr || target.failure() != nullptr) {
        assign(statement, statement.target, m_interpreter.evaluateNow(value, scope), scope);
        return;
    }
    // `+=` changes a list for all its names, and takes a tuple too.
    const Term operand = m_interpreter.evaluateNow(value.children.back(), scope);
    const auto changed = [&] {
        const Term right =
            value.op == Operator::Add ? Term::ofItems(itemsOf(operand), Collection::Kind::List) : operand;
        return operate(value.op, target, right, Language::Python);
    };
    m_interpreter.python().setContents(
        *target.container(), operand.failure() != nullptr ? operand : attempt(statement.span, changed), statement.span);
    assign(statement, statement.target, target, scope);
}

void Assignments::assignName(const Statement& statement, const Node& target, const Term& term, Scope& scope) {
    const bool isCppAssignment = statement.kind == StatementKind::Assignment && target.language == Language::Cpp;
    OwningScope home = isCppAssignment ? cppScopeOf(target.text, scope) : pythonScopeOf(target.text, scope);
    if (home.isOutsideFunction && !m_heap.isWritable(*home.scope)) {
        m_heap.refuseWrite(Failure{
            {fmt::format("this changes '{}' in the middle of an expression, and warplens does not follow such changes",
                         target.text),
             {},
             target.span}});
        home = {&scope};
    }
    // A variable keeps the type that it was declared with.
    Binding* const old = isCppAssignment ? home.scope->member(target.text) : nullptr;
    const Statement* declaration = &statement;
    if (old != nullptr) {
        declaration = old->statement != nullptr ? old->statement : &unlistedDeclaration;
    }
    Term stored = m_interpreter.coerced(term, declaration->type, m_heap.now(scope));
    const bool isDeduced = declaration->kind == StatementKind::Declaration &&
                           (declaration->type.isAbsent() || declaration->type.text == "auto");
    if (old != nullptr && isDeduced && !m_program.bareIsStatic &&
        (stored.integer() != nullptr || stored.real() != nullptr)) {
        const Term type =
            old->term ? *old->term : m_budget.withOwnLimit(target.span, [&] { return m_interpreter.force(*old); });
        stored = isRunTimeNumber(type) ? attempt(target.span, [&] { return converted(stored, type); }) : stored;
    }
    Binding& binding = m_heap.bind(*home.scope, target.text, m_heap.allocated(std::move(stored)), declaration);
    binding.isHidden = home.isOutsideFunction || &statement == &hiddenAssignment;
    binding.qualifiers = old != nullptr
                             ? old->qualifiers
                             : Qualifiers{.isReference = statement.qualifiers.isReference, .areUncertain = true};
    m_interpreter.list(statement, target, binding, scope);
}

void Assignments::assign(const Statement& statement, const Node& target, const Term& term, Scope& scope) {
    if (target.kind == NodeKind::Name) {
        assignName(statement, target, term, scope);
    } else if (target.kind == NodeKind::Group || target.kind == NodeKind::Splat) {
        assign(statement, target.children.front(), term, scope);
    } else if (target.kind == NodeKind::Tuple || target.kind == NodeKind::List) {
        const std::vector<Node>& names = target.children;
        const auto starred =
            static_cast<std::size_t>(std::ranges::find(names, NodeKind::Splat, &Node::kind) - names.begin());
        std::vector<Term> parts;
        const Term whole = term.failure() != nullptr ? itemOfFailure(term) : attempt(target.span, [&] {
            parts = unpacked(term, names.size(), starred);
            return term;
        });
        parts.resize(names.size(), whole);
        for (std::size_t i = 0; i < names.size(); ++i) {
            assign(statement, names[i], parts[i], scope);
        }
    } else if (!target.children.empty() && target.kind != NodeKind::Dereference) {
        assignPart(statement, target, term, scope);
    }
}

void Assignments::assignMember(const Statement& statement, const Node& target, const Term& owner, const Term& term,
                               Scope& scope) {
    const Node& whole = target.children.front();
    Scope* object = owner.scope();
    const Binding* const old =
        object != nullptr && target.language == Language::Cpp ? object->member(target.text) : nullptr;
    const Statement* const declaration =
        old != nullptr && old->statement != nullptr && !old->statement->value.isAbsent() ? old->statement : &statement;
    Term stored = old != nullptr && old->statement != nullptr
                      ? m_interpreter.coerced(term, old->statement->type, old->env)
                      : term;
    if (const std::optional<Term> before = old != nullptr && old->statement == nullptr ? old->term : std::nullopt) {
        stored = isRunTimeNumber(*before) ? attempt(target.span, [&] { return converted(term, *before); }) : stored;
    }
    if (object != nullptr && isIntercepted(*object, target.text)) {
        stored = Failure{{"this member is a bit-field or has a setter, so the value that it stores is not followed",
                          {},
                          target.span}};
        m_interpreter.python().invalidateAttributes(owner, target.span);
    }
    // A C++ struct is a value, so it is copied. An object that the fragment does not declare is created here.
    if (object == nullptr || target.language == Language::Cpp) {
        object = &m_heap.newScope(Scope::Kind::Object, nullptr);
        object->description = pathOf(whole);
        object->bases = {owner};
        assign(hiddenAssignment, whole, *object, scope);
    }
    m_interpreter.list(statement, target, m_heap.bind(*object, target.text, stored, declaration), scope);
}

void Assignments::assignPart(const Statement& statement, const Node& target, const Term& term, Scope& scope) {
    const bool isGet = target.kind == NodeKind::Call && target.children.front().text == "get";
    const Node& whole = isGet ? target.children.back() : target.children.front();
    const Term owner = m_interpreter.evaluateNow(whole, scope);
    if (target.kind == NodeKind::Member && (owner.scope() != nullptr || owner.failure() != nullptr)) {
        assignMember(statement, target, owner, term, scope);
    } else if (target.kind == NodeKind::Call && whole.kind == NodeKind::Member && refersToMemory(owner)) {
        const Node& name = whole.children.front();
        if (const std::optional<Term> changed =
                m_library.withPart(m_interpreter.evaluateNow(name, scope), whole.text, term)) {
            assign(statement, name, *changed, scope);
        }
    } else if (target.kind == NodeKind::Member && target.language == Language::Python && refersToMemory(owner)) {
        if (const std::optional<Term> changed = m_library.withPart(owner, target.text, term)) {
            m_interpreter.python().changeInPlace(owner, *changed, target.span);
        }
    } else if (owner.failure() == nullptr && !refersToMemory(owner)) {
        const bool isUnderstood =
            target.kind == NodeKind::Index && (target.language == Language::Cpp || owner.container() != nullptr);
        const Term key = isUnderstood
                             ? m_interpreter.evaluateNow(target.children[1], scope)
                             : Failure{{"this assignment to a part of a value is not understood", {}, target.span}};
        const auto changed = [&] { return withItem(owner, key, asItemOf(owner, key, term, target.language)); };
        const Term contents = key.failure() != nullptr ? key : attempt(target.span, changed);
        if (owner.container() != nullptr) {
            m_interpreter.python().setContents(*owner.container(), contents, target.span);
        } else {
            assign(statement, whole, contents, scope);
        }
    }
}

/// In Python only the contents of a list lose their value, and in C++ only what is not part of the variable's type.
void Assignments::invalidate(const Statement& statement, Scope& scope) {
    const Node& target = statement.target;
    const Binding* const variable = lookUp(target.text, m_heap.now(scope));
    if (variable == nullptr || (variable->statement != nullptr && variable->statement->namesType) ||
        (variable->qualifiers.isConst && !variable->qualifiers.isReference) ||
        (variable->term && variable->term->callable() != nullptr)) {
        return;
    }
    const std::string& callee = statement.type.text;
    if (!callee.empty() && (m_library.hasFunction(callee, Language::Cpp) || m_library.hasConstant(callee) ||
                            (statement.type.kind == NodeKind::Name && lookUp(callee, m_heap.now(scope)) != nullptr))) {
        return;
    }
    const Term term = m_interpreter.evaluateNow(target, scope);
    const bool isType = variable->statement == nullptr && variable->env.scope->kind != Scope::Kind::Function;
    if (term.container() != nullptr && term.failure() == nullptr) {
        m_interpreter.python().setContents(*term.container(), m_interpreter.evaluateNow(statement.value, scope),
                                           statement.span);
    } else if (m_program.language == Language::Cpp &&
               (isRunTimeNumber(term) || term.text() != nullptr ||
                (statement.reachesParts && !isType && hasChangeableParts(term)))) {
        assign(hiddenAssignment, target, m_interpreter.evaluateNow(statement.value, scope), scope);
    }
}

} // namespace warplens
