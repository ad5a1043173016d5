// Entering the templates and functions that the program does not use, so that their names have values too.

#include "core/base/scoped.hpp"
#include "core/base/words.hpp"
#include "core/lang/interpreter.hpp"

#include <algorithm>

namespace warplens {

/// The last comes first, since it may call or derive from those above it, and so give them their arguments.
void Interpreter::survey() {
    while (!m_unsurveyed.empty()) {
        const auto [term, statement] = m_unsurveyed.back();
        m_unsurveyed.pop_back();
        const Scoped notes(m_notes, {});
        if (Scope* const type = term.scope()) {
            surveyClass(*type, *statement);
        } else {
            survey(*term.callable(), *statement);
        }
    }
}

void Interpreter::survey(const Callable& callable, const Statement& definition) {
    if (m_entered.contains(&definition)) {
        return;
    }
    const std::string& name = definition.target.text;
    Scope& scope = scopeFor(callable, definition, now(m_global));
    scope.isListed = true;
    scope.isGeneric = scope.isGeneric || definition.signature->isTemplate;
    m_entered.emplace(&definition, &scope);
    const std::string outerLabel = scope.label;
    scope.label += name + (definition.target.language == Language::Python ? "." : "::");
    const Scoped depth(m_depth, m_depth + 1);
    Frame frame{.isBinding = false};
    const Scoped current(m_frame, &frame);
    static_cast<void>(guarded(definition.span, [&]() -> Term {
        if (definition.kind == StatementKind::Function) {
            const Entering entering(m_active, &definition);
            bindParameters(definition, {.surroundings = &m_surroundings}, scope, true);
            return runBody(definition, scope, true);
        }
        // A template that the source uses is shown with the arguments of its first use.
        const auto first = m_firstArguments.find(&definition);
        bindTemplate(definition, first != m_firstArguments.end() ? first->second : std::vector<Term>(), {}, scope,
                     true);
        if (definition.kind == StatementKind::Record) {
            scope.description = name + "<…>";
            fill(definition, scope);
        }
        if (definition.kind == StatementKind::Declaration || name == "MMA_Traits") {
            Scope& own = newScope(Scope::Kind::Block, &scope);
            own.isListed = true;
            own.label = outerLabel;
            const bool isAtom = definition.kind == StatementKind::Record;
            list(definition, definition.target,
                 bind(own, {}, isAtom ? std::optional<Term>(scope) : std::nullopt, &definition), own);
        }
        return underscore();
    }));
}

/// The methods share one object. Those that set it up come first.
void Interpreter::surveyClass(Scope& type, const Statement& definition) {
    if (type.self == nullptr) {
        type.self = &newScope(Scope::Kind::Object, nullptr);
        type.self->description = type.description + "(…)";
        type.self->bases = {type};
    }
    std::vector<const Statement*> methods;
    for (const std::string_view wanted : {"__init__", "__post_init__", "__call__", ""}) {
        for (const Statement& member : definition.body) {
            if (member.kind == StatementKind::Function && (wanted.empty() || member.target.text == wanted)) {
                methods.push_back(&member);
            }
        }
    }
    const auto enterMethod = [&](std::string_view name, const Statement* method) {
        const Binding* const binding = type.member(name);
        if (const Callable* callable = binding != nullptr && binding->term ? binding->term->callable() : nullptr) {
            method = method != nullptr ? method : callable->routine->definitions.front();
            survey({callable->routine, method->signature->takesSelf ? type.self : nullptr}, *method);
        }
    };
    enterMethod("__init__", nullptr); // It may be a base's.
    for (const Statement* method : methods) {
        enterMethod(method->target.text, method);
    }
}

} // namespace warplens
