#include "core/lang/eval/terms/scope.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace warplens {
namespace {

Binding* own(const Scope& scope, std::string_view name, Time time) {
    const auto found = scope.bindings.find(name);
    if (found == scope.bindings.end()) {
        return nullptr;
    }
    const auto later =
        std::ranges::lower_bound(found->second, time, {}, [](const Binding* binding) { return binding->env.time; });
    return later == found->second.begin() ? nullptr : *(later - 1);
}

/// C++ does not look for a bare name in a base that depends on a template parameter.
bool hasOnlyDependentBases(const Scope& scope) {
    if (scope.kind != Scope::Kind::Struct || scope.overloads == nullptr || scope.definition == nullptr) {
        return false;
    }
    const Signature& signature = *scope.definition->signature;
    return std::ranges::all_of(signature.bases,
                               [&](const Node& base) { return mentionsAny(base, signature.templateParameters); });
}

/// Returns `first` and its bases, depth first. Bases may be shared, and namespaces may use each other.
std::vector<const Scope*> withBases(const Scope& first) {
    std::vector<const Scope*> all;
    std::vector<const Scope*> waiting{&first};
    std::unordered_set<const Scope*> seen{&first};
    while (!waiting.empty()) {
        all.push_back(waiting.back());
        waiting.pop_back();
        for (const Term& base : std::views::reverse(all.back()->bases)) {
            if (base.scope() != nullptr && seen.insert(base.scope()).second) {
                waiting.push_back(base.scope());
            }
        }
    }
    return all;
}

/// Returns the binding that a name really means, after `found` was found for it in `scope` or its bases as of `time`.
Binding* meantBy(Binding& found, const Scope& scope, Time time, Time valueTime) {
    if (found.env.scope != &scope && hasOnlyDependentBases(scope)) {
        Binding* const outside = lookUp(found.name, {scope.parent, scope.parentTime.value_or(time)});
        return outside != nullptr ? outside : &found;
    }
    // The variable is the one that was declared before the function, with the value that it has at the call.
    Binding* const latest = valueTime > time ? own(scope, found.name, valueTime) : nullptr;
    return latest != nullptr && latest->statement == found.statement ? latest : &found;
}

} // namespace

bool Scope::derivesFrom(const Scope& base) const {
    return std::ranges::count(withBases(*this), &base) > 0;
}

Binding* Scope::member(std::string_view name, Time time) const {
    if (Binding* const binding = own(*this, name, time); binding != nullptr || bases.empty()) {
        return binding;
    }
    // Of two classes that have the name, one that derives from the other comes first.
    Binding* found = nullptr;
    for (const Scope* scope : withBases(*this)) {
        Binding* const binding = scope != this ? own(*scope, name, endOfTime) : nullptr;
        if (binding != nullptr && scope->kind != Kind::Class) {
            return found != nullptr ? found : binding;
        }
        found = binding != nullptr && (found == nullptr || scope->derivesFrom(*found->env.scope)) ? binding : found;
    }
    return found;
}

Binding* lookUp(std::string_view name, Environment env) {
    const Scope* around = nullptr;
    Time valueTime = env.time;
    for (const Scope* scope = env.scope; scope != nullptr; scope = scope->parent) {
        const auto outer = std::ranges::find(scope->outerNames, name, &std::pair<std::string_view, Scope*>::first);
        if (outer != scope->outerNames.end()) {
            return outer->second->member(name);
        }
        // A method does not see the names of its Python class.
        const bool isSkipped = around != nullptr && scope->kind == Scope::Kind::Class;
        if (Binding* const binding = isSkipped ? nullptr : scope->member(name, env.time)) {
            return meantBy(*binding, *scope, env.time, valueTime);
        }
        around = around == nullptr && scope->kind == Scope::Kind::Function ? scope->parent : around;
        env.time = scope->parentTime.value_or(env.time);
        valueTime = std::min(valueTime, scope->valueTime.value_or(endOfTime));
    }
    // A function may call one that is defined further down.
    for (; around != nullptr; around = around->parent) {
        if (Binding* const binding = around->kind == Scope::Kind::Class ? nullptr : around->member(name);
            binding != nullptr && binding->term && binding->term->callable() != nullptr) {
            return binding;
        }
    }
    return nullptr;
}

OverloadSet* methodOf(const Scope& type, std::string_view name) {
    const Binding* const binding = type.member(name);
    return binding != nullptr && binding->term && binding->term->callable() != nullptr
               ? binding->term->callable()->overloads
               : nullptr;
}

bool mentionsAny(const Node& node, std::span<const Parameter> parameters) {
    return (node.kind == NodeKind::Name && std::ranges::count(parameters, node.text, &Parameter::name) > 0) ||
           std::ranges::any_of(node.children, [&](const Node& part) { return mentionsAny(part, parameters); });
}

} // namespace warplens
