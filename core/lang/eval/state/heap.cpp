#include "core/lang/eval/state/heap.hpp"

namespace warplens {

Heap::Heap(const WarningTracker& warnings) : m_warnings(warnings) {
    m_scopes.emplace_back().isListed = true;
}

Scope& Heap::newScope(Scope::Kind kind, Scope* parent) {
    Scope& scope = m_scopes.emplace_back();
    scope.kind = kind;
    scope.parent = parent;
    scope.created = m_clock++;
    if (parent != nullptr) {
        scope.label = parent->isListed ? parent->label : "";
        scope.isGeneric = parent->isGeneric;
    }
    return scope;
}

Binding& Heap::bind(Scope& scope, std::string_view name, std::optional<Term> term, const Statement* statement) {
    Binding& binding =
        m_bindings.emplace_back(Binding{name, now(scope), statement, std::move(term), m_warnings.current()});
    ++m_clock;
    if (!name.empty()) {
        std::vector<Binding*>& history = scope.bindings[name];
        if (m_writes != nullptr) {
            m_writes->push_back({&scope, name, history.empty() ? nullptr : history.back(), m_clock});
        }
        history.push_back(&binding);
    }
    return binding;
}

Term Heap::allocated(Term term) {
    if (term.container() != nullptr || term.collection() == nullptr || isCollectionOf(term, Collection::Kind::Tuple) ||
        isCollectionOf(term, Collection::Kind::Trait)) {
        return term;
    }
    Scope& cell = newScope(Scope::Kind::Container, nullptr);
    bind(cell, Container::contentsName, std::move(term));
    return Container{&cell};
}

Term Heap::onDemand(const std::function<Term()>& work) {
    const Scoped eager(m_isEager, false);
    const Scoped writable(m_writableFrom, m_clock);
    const Scoped lost(m_lostWrite, std::nullopt);
    Term term = work();
    return m_lostWrite.value_or(std::move(term));
}

} // namespace warplens
