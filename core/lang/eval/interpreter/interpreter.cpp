// Running a program, and evaluating its bindings lazily.

#include "core/lang/eval/interpreter/interpreter.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace warplens {
namespace {

/// Returns the binding that a side effect has later given the entry's name, or else the entry's own.
Binding& latestOf(const ListingEntry& entry) {
    const Binding& own = *entry.binding;
    Binding* const latest =
        own.name.empty() || holds(entry.listedName, "#") ? nullptr : own.env.scope->member(own.name);
    return latest != nullptr && latest->isHidden && latest->env.time > own.env.time ? *latest : *entry.binding;
}

/// Returns true if the expression uses a member of an object. A `const` variable with such a value is no constant.
bool readsObject(const Node& node) {
    return (node.kind == NodeKind::Member && !node.isScoped) || std::ranges::any_of(node.children, readsObject);
}

} // namespace

Interpreter::Interpreter(const Program& program, std::string_view source, Library& library)
    : m_program(program), m_source(source), m_library(library), m_warnings(program), m_heap(m_warnings),
      m_listing(source) {}

void Interpreter::run() {
    m_library.start(*this);
    execute(m_program.statements, m_heap.global());
    for (const Statement& macro : m_program.macros) {
        if (macro.span.begin > m_source.size()) {
            continue; // Only the source's own names are listed.
        }
        Scope& own = m_heap.newScope(Scope::Kind::Block, &m_heap.global());
        m_listing.add({macro.target.text, macro.span, &macro, &m_heap.bind(own, macro.target.text, {}, &macro),
                       &m_heap.global(), true});
    }
    m_uninstantiated.analyseAll();
    m_questions.listBuiltMembers();
    m_listing.finish();
}

void Interpreter::runAndKeepEnvironments() {
    m_keepsEnvironments = true;
    run();
}

std::optional<Environment> Interpreter::environmentOf(const Statement& statement) const {
    const auto found = m_environments.find(&statement);
    return found != m_environments.end() ? std::optional(found->second) : std::nullopt;
}

/// Forces all listed bindings before `binding`, in order. Otherwise a long chain of names, each defined by the one
/// before, would be a deep recursion.
void Interpreter::forceEarlier(const Binding& binding) {
    const Scoped forceDepth(m_forceDepth, 0);
    const auto isolated = m_warnings.isolate();
    while (m_forcedUpTo < m_heap.bindings().size() && m_heap.bindings()[m_forcedUpTo].env.time < binding.env.time) {
        Binding& earlier = m_heap.bindings()[m_forcedUpTo++];
        if (!earlier.term && !earlier.isBeingForced && earlier.env.scope->isListed) {
            static_cast<void>(m_budget.withOwnLimit(earlier.statement->span, [&] { return force(earlier); }));
        }
    }
}

Term Interpreter::compute(Binding& binding) {
    const Statement& statement = *binding.statement;
    if (statement.assumption != 0) {
        m_warnings.add(statement.assumption);
    }
    if (!statement.value.isAbsent()) {
        const Term value = evaluate(statement.value, binding.env);
        // `int n{}` is 0. Any other type stands for its value.
        const auto* const type =
            statement.value.kind == NodeKind::Call && statement.value.children.size() == 1 && !statement.namesType
                ? value.get<ElementType>()
                : nullptr;
        const bool isZero = type != nullptr && statement.kind == StatementKind::Declaration &&
                            statement.target.language == Language::Cpp &&
                            statement.value.children.front().kind == NodeKind::Name &&
                            (numberTypeNamed(type->cppName) != NumberType::Unspecified || type->cppName == "double");
        return coerced(isZero ? converted(Integer::dynamic(0), value) : value, statement.type, binding.env);
    }
    // A variable without an initialiser has the one value of its type, unless that is an arithmetic type.
    const std::string name(binding.name);
    if (statement.isField && statement.type.isAbsent() && statement.storage) {
        if (Term field = evaluate(statement.storage->annotation, binding.env);
            field.details().bytes > 0 || (field.scope() != nullptr && field.scope()->isStorage)) {
            return field;
        }
    }
    Term type = statement.type.isAbsent() ? ElementType() : evaluate(statement.type, binding.env);
    if (statement.type.kind == NodeKind::Pointer) {
        return (type.failure() != nullptr ? Iterator() : type)
            .with(Qualifiers{.isArray = statement.qualifiers.isArray});
    }
    const bool isUnknownType =
        type.failure() != nullptr && type.failure()->missing.size() <= 1 && !type.failure()->path.empty();
    if (type.get<ElementType>() != nullptr || isUnknownType) {
        return coerced(
            m_definitions.missing(name, statement.target.span, fmt::format("'{}' is declared without a value", name)),
            statement.type, binding.env);
    }
    return type;
}

Term Interpreter::force(Binding& binding) {
    constexpr int longChain = 32;
    if (binding.isBeingForced) {
        return Failure{{fmt::format("'{}' depends on itself", binding.name),
                        {},
                        binding.statement != nullptr ? std::optional(binding.statement->target.span) : std::nullopt}};
    }
    if (!binding.term && m_forceDepth > longChain && binding.env.scope->isListed) {
        forceEarlier(binding);
    }
    if (!binding.term) {
        const Scoped busy(binding.isBeingForced, true);
        const Scoped forceDepth(m_forceDepth, m_forceDepth + 1);
        const auto isolated = m_warnings.isolate(binding.warnings);
        try {
            binding.term = m_heap.onDemand([&] { return m_questions.ofBinding(binding, compute(binding)); });
        } catch (const LimitError& error) {
            binding.term = failed(error, binding.statement->span);
            throw;
        }
        binding.warnings = m_warnings.current();
    }
    // The user may supply a value for any name whose own value cannot be computed.
    if (const Failure* failure = binding.term->failure();
        failure != nullptr && failure->cause != Failure::Cause::Assertion) {
        if (std::optional<Term> given = m_definitions.supplied(binding.name)) {
            return binding.statement != nullptr ? coerced(*given, binding.statement->type, binding.env) : *given;
        }
    }
    m_warnings.add(binding.warnings);
    if (const Statement* const declaration = binding.statement;
        binding.term->failure() != nullptr && declaration != nullptr &&
        declaration->kind == StatementKind::Declaration && !declaration->namesType &&
        (!declaration->qualifiers.isConst || readsObject(declaration->value) || isDataMember(*declaration)) &&
        !declaration->isField) {
        const Scoped busy(binding.isBeingForced, true);
        binding.term = asRunTimeVariable(*binding.term, binding.name, declaration->type, binding.env);
    }
    return *binding.term;
}

EvaluatedTerm Interpreter::answerOf(const std::function<Term()>& work) {
    const auto isolated = m_warnings.isolate();
    return m_warnings.answerWith(m_budget.withOwnLimit({}, [&] {
        const Term term = work();
        if (term.scope() != nullptr) {
            return m_library.valueOfStruct(*term.scope(), *this).value_or(term);
        }
        return term.collection() != nullptr ? failureAmong({&term, 1}).value_or(snapshotOf(term)) : snapshotOf(term);
    }));
}

EvaluatedTerm Interpreter::answer(const ListingEntry& entry) {
    for (const Scope* scope = entry.scope; scope != nullptr; scope = scope->parent) {
        if (scope->assertion) {
            return {*scope->assertion};
        }
    }
    return answerOf([&] {
        for (const Scope* scope = entry.scope; scope != nullptr; scope = scope->parent) {
            if (const Diagnostic* warning = m_listing.warningOn(*scope)) {
                m_warnings.add(*warning);
            }
        }
        if (const auto hidden = m_program.hiddenChanges.find(entry.name); hidden != m_program.hiddenChanges.end()) {
            m_warnings.add(hidden->second);
        }
        return force(latestOf(entry));
    });
}

EvaluatedTerm Interpreter::answer(const OptionText& option) {
    return answerOf([&] { return m_definitions.valueOf(option); });
}

EvaluatedTerm Interpreter::answer(const Node& expression, Environment env) {
    return answerOf([&] { return m_heap.onDemand([&] { return evaluate(expression, env); }); });
}

} // namespace warplens
