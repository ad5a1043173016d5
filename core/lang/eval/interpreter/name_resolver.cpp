#include "core/lang/eval/interpreter/name_resolver.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/interpreter/open_members.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// A function of the library costs about as much as this many nodes.
constexpr std::size_t costOfCall = 10;

/// Returns true if `owner` has assigned to or overridden members of `type`. A method would see them as `type` declares
/// them.
bool hidesMembersOf(const Scope& owner, const Scope& type) {
    const auto isOverridden = [&](const auto& named) {
        const std::optional<Term>& term = named.second.back()->term;
        return term && term->callable() != nullptr && type.bindings.contains(named.first);
    };
    return &owner != &type && (owner.kind == Scope::Kind::Object || std::ranges::any_of(owner.bindings, isOverridden));
}

/// Returns true for a call of a C++ object that cannot be evaluated. Without arguments it looks like a constructor, and
/// it would not see members that were assigned to.
bool isUnfollowedCall(const Term& object, const CallSite& site) {
    const Scope* const scope = object.scope();
    return site.language == Language::Cpp && site.isCalled && scope != nullptr &&
           scope->member("operator()") != nullptr && (site.arguments.size() == 0 || scope->kind == Scope::Kind::Object);
}

Term unfollowedCall(const CallSite& site) {
    return Failure{{"this call of an object is not followed", {}, site.span}};
}

/// Returns the qualifiers of `decltype(operand)`.
Qualifiers qualifiersOfDecltype(const Node& operand, Environment env) {
    const Binding* const variable = operand.kind == NodeKind::Name ? lookUp(operand.text, env) : nullptr;
    const bool mayBeReference =
        operand.kind == NodeKind::Member || operand.kind == NodeKind::Index ||
        (operand.kind == NodeKind::Call && isAmong(operand.children.front().text, "get declval move forward"));
    return variable != nullptr ? variable->qualifiers : Qualifiers{.areUncertain = mayBeReference};
}

/// Completes the failure for an undeclared name with its message, and with the names that the user could define.
Failure explained(Failure unknown, const CallSite& site, std::string hint, const Program& program) {
    const std::string& path = unknown.path;
    unknown.cause = Failure::Cause::Missing;
    unknown.undeclared = site.name;
    unknown.isInstance = unknown.isInstance || site.hasAngles;
    unknown.diagnostic = {fmt::format("unknown name '{}'", shortened(path.substr(path.starts_with('.') ? 1 : 0), 100)),
                          std::move(hint), site.nameSpan};
    if (const auto hidden = program.hiddenNames.find(site.name); hidden != program.hiddenNames.end()) {
        unknown.missing = program.assumptions[hidden->second].macros;
        unknown.diagnostic.message =
            fmt::format("'{}' is defined only under an #if that {}", site.name,
                        unknown.missing.empty() ? "is not understood" : "needs " + join(unknown.missing, " and "));
        unknown.undeclared.clear();
    } else if (!unknown.isModule && !site.hasAngles && (!site.isCalled || site.arguments.size() == 0)) {
        unknown.missing = {std::string(path.starts_with('.') ? unqualified(path) : path)};
    }
    return unknown;
}

/// Returns what Python binds to the first parameter of a method that is taken from `owner`, or null.
Scope* selfOf(const Signature& method, Scope& owner) {
    const bool isObject = owner.kind == Scope::Kind::Object;
    if (!method.takesSelf || (!isObject && !method.parameters.empty() && method.parameters.front().name != "cls")) {
        return nullptr;
    }
    return isObject && owner.self != nullptr ? owner.self : &owner;
}

} // namespace

NameResolver::NameResolver(Interpreter& interpreter)
    : m_interpreter(interpreter), m_program(interpreter.program()), m_source(interpreter.source()),
      m_library(interpreter.library()), m_budget(interpreter.budget()), m_warnings(interpreter.warnings()),
      m_heap(interpreter.heap()), m_listing(interpreter.listing()) {}

bool NameResolver::isOfOption(Span span) const {
    return span.begin > m_source.size() && !isIncluded(span);
}

/// Evaluates `conditional_t`. Only the type that it chooses needs to exist.
Term NameResolver::chosenType(std::span<const Node> inAngles, CallSite& site, Environment env) {
    Term type = m_interpreter.evaluateCondition(inAngles[0], env);
    if (type.failure() == nullptr) {
        type = m_interpreter.evaluate(inAngles[isTrue(type) ? 1 : 2], env);
    }
    site.hasAngles = false;
    return site.name == "conditional" && type.failure() == nullptr ? Term::ofItems({type}, Collection::Kind::Trait)
                                                                   : applied(type, true, site, env);
}

Term NameResolver::reference(const Node& callee, const Node* call, Environment env) {
    const bool isNamed = callee.kind == NodeKind::Name || callee.kind == NodeKind::Member;
    CallSite site{.name = callee.text,
                  .nameSpan = callee.span,
                  .span = call != nullptr ? call->span : callee.span,
                  .language = callee.language,
                  .hasAngles = callee.hasAngles,
                  .isCalled = call != nullptr};
    const std::span<const Node> inAngles =
        isNamed ? std::span(callee.children).subspan(callee.kind == NodeKind::Member ? 1 : 0) : std::span<const Node>();
    const std::span<const Node> inParentheses =
        call != nullptr ? std::span(call->children).subspan(1) : std::span<const Node>();
    if (inAngles.size() == 3 && isAmong(site.name, "conditional conditional_t")) {
        site.arguments = m_interpreter.argumentsOf(inParentheses, env);
        return chosenType(inAngles, site, env);
    }
    site.templateArguments = m_interpreter.argumentsOf(inAngles, env);
    if (call != nullptr) {
        site.arguments = m_interpreter.argumentsOf(inParentheses, env);
        m_budget.step(site.span, costOfCall);
    }
    if (site.arguments.isOpen && site.name == "__init__") {
        site.arguments.lost.reset(); // The base's parameters are as open as those that were to be passed on.
    }
    if (const std::optional<Term> lost = site.arguments.lost ? site.arguments.lost : site.templateArguments.lost) {
        return *lost;
    }
    if (site.language == Language::Cpp && site.name == "decltype" && inParentheses.size() == 1 &&
        site.arguments.size() == 1) {
        return site[0].with(qualifiersOfDecltype(inParentheses.front(), env));
    }
    if (const std::optional<Term> intercepted = m_library.intercept(site, inParentheses, env, m_interpreter)) {
        return *intercepted;
    }
    return resolvedWithEffects(callee, site, env);
}

/// Resolves the name, and then accounts for the warnings of the call and for what an unknown function may have changed.
Term NameResolver::resolvedWithEffects(const Node& callee, CallSite& site, Environment env) {
    const std::size_t calls = m_interpreter.functions().callCount();
    Term term = resolved(callee, site, env);
    if (const Failure* failure = term.failure(); site.language == Language::Python && site.isCalled &&
                                                 failure != nullptr && !failure->isModule &&
                                                 m_interpreter.functions().callCount() == calls) {
        m_interpreter.python().invalidateArguments(site);
    }
    for (Diagnostic& warning : site.warnings) {
        warning.span = site.span;
        m_warnings.add(std::move(warning));
    }
    return term;
}

Term NameResolver::resolved(const Node& callee, CallSite& site, Environment env) {
    if (const std::optional<Term> listed = isOfOption(callee.span) ? listedAs(callee, env) : std::nullopt) {
        return applied(*listed, false, site, env);
    }
    if (callee.kind == NodeKind::Name || callee.kind == NodeKind::Member) {
        return callee.kind == NodeKind::Name ? named(callee, site, env) : member(callee, site, env);
    }
    const bool isType = callee.kind == NodeKind::Call && callee.children.front().text == "decltype";
    const Term head = m_interpreter.evaluate(callee, env);
    return !isType && isUnfollowedCall(head, site) ? unfollowedCall(site) : applied(head, isType, site, env);
}

Term NameResolver::applied(const Term& head, bool isType, CallSite& site, Environment env) {
    if (const Callable* callable = head.callable()) {
        const bool isFunction = callable->overloads->definitions.front()->kind == StatementKind::Function;
        if (isFunction) {
            if (!site.isCalled && site.hasAngles) {
                return m_interpreter.functions().partial({head, site.templateArguments});
            }
            return site.isCalled ? m_interpreter.functions().call(*callable, site, env) : head;
        }
        if (!site.hasAngles && !site.isCalled) {
            return head;
        }
        const Term instance = m_interpreter.templates().instantiate(*callable, site, env);
        site.hasAngles = false;
        return instance.callable() != nullptr ? instance : applied(instance, true, site, env);
    }
    if (!site.isCalled) {
        return head;
    }
    if (head.scope() != nullptr) {
        return m_interpreter.functions().construct(*head.scope(), site, env);
    }
    if (const std::optional<Term> standard = head.failure() != nullptr
                                                 ? m_interpreter.python().callStandard(head.failure()->path, site)
                                                 : std::nullopt) {
        return *standard;
    }
    if (const Failure* alias = head.failure(); alias != nullptr && alias->isModule && !alias->path.empty()) {
        // This is a call through an alias, such as `f(…)` after `f = cute.make_layout`.
        site.name = unqualified(alias->path);
        site.path = alias->path;
        const std::optional<Term> predefined = m_library.predefined(site, env, m_interpreter);
        return predefined ? *predefined : m_library.call(site).value_or(head);
    }
    return m_library.callValue(head, isType, site);
}

Term NameResolver::named(const Node& name, CallSite& site, Environment env) {
    // Python goes from left to right, so a name shows what an earlier call in its expression did.
    env.time = name.language == Language::Python && m_heap.isEager() ? std::max(env.time, m_heap.clock()) : env.time;
    if (Binding* const binding = lookUp(name.text, env)) {
        const Term head = m_interpreter.force(*binding);
        if (binding->statement != nullptr && !binding->statement->namesType && isUnfollowedCall(head, site)) {
            return unfollowedCall(site);
        }
        if (const auto hidden = m_program.hiddenChanges.find(name.text); hidden != m_program.hiddenChanges.end()) {
            m_warnings.add(hidden->second);
        }
        // A variable may have taken a function's name, as `size` does in `int size = size<0>(a) * size<1>(a);`.
        if (head.callable() != nullptr || !site.hasAngles || !m_library.hasFunction(name.text, name.language)) {
            return applied(head, binding->statement != nullptr && binding->statement->namesType, site, env);
        }
    }
    if (name.language == Language::Python && isAmong(name.text, "super __name__")) {
        return name.text == "super" ? m_interpreter.python().superOf(env)
                                    : Term::ofText(isIncluded(name.span) ? "module" : "__main__");
    }
    if (name.language == Language::Python && site.isCalled && isAmong(name.text, "exec globals")) {
        m_interpreter.python().invalidateAttributes(moduleOf(*env.scope), site.span);
    }
    if (name.language == Language::Python && site.isCalled && isAmong(name.text, "setattr delattr vars type")) {
        return m_interpreter.python().setAttribute(site);
    }
    if (name.language == Language::Python && site.isCalled && isAmong(name.text, "getattr hasattr")) {
        return m_interpreter.python().getAttribute(site, env);
    }
    return undeclared({.path = name.text, .isModule = true}, site, env);
}

Term NameResolver::memberOfScope(Scope& owner, const Node& node, CallSite& site, Environment env) {
    if (owner.assertion) {
        return *owner.assertion;
    }
    if (Binding* const binding = owner.member(node.text)) {
        Term head = m_interpreter.force(*binding);
        if (const Callable* method = head.callable();
            method != nullptr && node.language == Language::Python && binding->env.scope->kind == Scope::Kind::Class) {
            const Signature& signature = *method->overloads->definitions.front()->signature;
            head = Callable{method->overloads, selfOf(signature, owner)};
            site.isCalled = site.isCalled || signature.isProperty;
        }
        if (head.callable() != nullptr && site.isCalled && node.language == Language::Cpp && !node.isScoped &&
            hidesMembersOf(owner, *binding->env.scope)) {
            return m_interpreter.objects().callMethod(owner, *binding, site, env);
        }
        return applied(head, binding->statement != nullptr && binding->statement->namesType, site, env);
    }
    if (owner.isStorage && isAmong(node.text, m_library.words().sizeMethods)) {
        const Footprint footprint = m_interpreter.objects().footprintOf(owner, site.span);
        return footprint.failure.value_or(Integer::fixed(footprint.bytes));
    }
    for (const Term& base : owner.bases) {
        if (base.value() != nullptr) {
            return m_library.callMember(base, node.children.front().span, site).value_or(base);
        }
    }
    if (owner.kind == Scope::Kind::Global) {
        return Failure{{fmt::format("{} has no name '{}'", owner.description, node.text), {}, node.span}};
    }
    std::string path = pathOf(node);
    path = path.empty() ? node.text : path;
    const bool isNamespace = owner.kind == Scope::Kind::Namespace;
    Term term = undeclared({.path = path, .isModule = isNamespace}, site, env);
    if (term.failure() == nullptr || owner.kind != Scope::Kind::Struct) {
        return term;
    }
    return failureAmong(owner.bases)
        .value_or(Failure{{fmt::format("{} has no member '{}'", owner.description, node.text), {}, node.span}});
}

Term NameResolver::member(const Node& node, CallSite& site, Environment env) {
    const Node& ownerNode = node.children.front();
    Term owner = m_interpreter.evaluate(ownerNode, env);
    if (owner.callable() != nullptr && node.isScoped) {
        CallSite bare{.name = ownerNode.text, .nameSpan = ownerNode.span, .span = ownerNode.span};
        owner = m_interpreter.templates().instantiate(*owner.callable(), bare, env);
    }
    const Term term = m_interpreter.questions().ofMember(owner, node, memberOf(owner, node, site, env), site, env);
    return asOpenMember(term, owner, node, site.arguments.size() > 0, m_interpreter);
}

Term NameResolver::memberOf(const Term& owner, const Node& node, CallSite& site, Environment env) {
    const Node& ownerNode = node.children.front();
    if (Scope* const scope = owner.scope()) {
        if (node.text == "__dict__" || node.text == "__setattr__") {
            m_interpreter.python().invalidateAttributes(owner, node.span);
        }
        const std::optional<Term> ofParser = m_interpreter.parsers().callMethod(*scope, site, env);
        return ofParser ? *ofParser : memberOfScope(*scope, node, site, env);
    }
    if (owner.callable() != nullptr && owner.callable()->overloads->cache != nullptr && node.text == "cache_clear") {
        m_interpreter.python().clearCache(*owner.callable()->overloads, site.span);
    }
    if (owner.container() != nullptr && owner.failure() == nullptr && !isAmong(site.name, "get index")) {
        return m_interpreter.python().callOnContainer(owner, site);
    }
    if (Scope* const storage = storageBehind(owner); storage != nullptr && storage->member(node.text) != nullptr) {
        CallSite tried = site;
        if (Term term = memberOfScope(*storage, node, tried, env); term.failure() == nullptr) {
            return term;
        }
    }
    if (const std::string path = pathOf(ownerNode); owner.get<Iterator>() != nullptr && !path.empty() &&
                                                    !m_library.hasFunction(site.name, site.language) &&
                                                    !site.isCalled && node.language == Language::Cpp) {
        // `params->rows` is a value that the user may give.
        return undeclared({.path = path + "." + node.text}, site, env);
    }
    const std::optional<Term> ofLibrary = m_library.callMember(owner, ownerNode.span, site);
    if (ofLibrary && site.isCalled && isAmong(site.name, m_library.words().inPlaceMethods)) {
        m_interpreter.python().changeInPlace(owner, *ofLibrary, site.span);
    }
    return ofLibrary ? *ofLibrary : memberOfFailure(owner, node, site, env);
}

Term NameResolver::memberOfFailure(const Term& owner, const Node& node, CallSite& site, Environment env) {
    const Failure* const failure = owner.failure();
    if (failure == nullptr) {
        return owner;
    }
    // What a template of the library makes is no namespace, so its members are not the library's functions.
    if (failure->isInstance && site.isCalled) {
        return m_interpreter.definitions().supplied(pathOf(node)).value_or(failureAmong({&owner, 1}).value_or(owner));
    }
    if (failure->path.empty()) {
        // The user may still supply `mA.element_type`, for example, where `mA` itself has no value.
        return m_interpreter.definitions().supplied(pathOf(node)).value_or(owner);
    }
    Failure longer{.path = failure->path + (node.isScoped ? "::" : ".") + node.text,
                   .isModule = failure->isModule || m_library.impliesModule(site),
                   .isInstance = failure->isInstance};
    Term term = undeclared(std::move(longer), site, env);
    const bool needsOwner = site.isCalled || isAmong(site.name, m_library.words().valueMembers);
    if (term.failure() == nullptr || term.failure()->path.empty() || failure->isModule || !needsOwner) {
        return term;
    }
    return failureAmong({&owner, 1}).value_or(owner);
}

/// Resolves a name in an option that is written as it is listed, such as `tile#1` or a name inside a function.
std::optional<Term> NameResolver::listedAs(const Node& name, Environment env) {
    const bool isNumbered = holds(name.text, "#");
    const Node& root = rootOf(name);
    const Binding* const owner = name.kind == NodeKind::Member && !root.hasAngles ? lookUp(root.text, env) : nullptr;
    const Callable* const function = owner != nullptr && owner->term ? owner->term->callable() : nullptr;
    if (!isNumbered &&
        (function == nullptr || function->overloads->definitions.front()->kind != StatementKind::Function)) {
        return std::nullopt;
    }
    const std::string path = pathOf(name);
    auto entry = std::ranges::find(m_listing.entries(), path, &ListingEntry::listedName);
    if (entry == m_listing.entries().end() && isNumbered) {
        const auto isMeant = [&](const ListingEntry& other) { return unqualified(other.listedName) == path; };
        if (std::ranges::count_if(m_listing.entries(), isMeant) != 1) {
            return Failure{{fmt::format("no name is listed as '{}'", shortened(path, 100)), {}, name.span}};
        }
        entry = std::ranges::find_if(m_listing.entries(), isMeant);
    }
    return entry != m_listing.entries().end() ? std::optional(m_interpreter.force(*entry->binding)) : std::nullopt;
}

/// Resolves a name that lies inside a struct or a function, and is used from outside without its qualifier.
std::optional<Term> NameResolver::nestedName(const std::string& path, Span span) {
    const bool isOption = isOfOption(span);
    const std::span<const ListingEntry* const> found = m_listing.nestedEntries(path);
    if (found.empty()) {
        const auto hasIt = [&](const Scope& scope) {
            return scope.kind == Scope::Kind::Namespace && scope.member(path) != nullptr;
        };
        const auto holder = isOption ? std::ranges::find_if(m_heap.scopes(), hasIt) : m_heap.scopes().end();
        return holder != m_heap.scopes().end() ? std::optional(m_interpreter.force(*holder->member(path)))
                                               : std::nullopt;
    }
    const ListingEntry& entry = *found.back();
    if (!isOption && (span.begin < entry.statement->span.end || entry.scope->kind == Scope::Kind::Block)) {
        return std::nullopt;
    }
    if (!isOption || found.front()->scope != entry.scope) {
        m_warnings.add({fmt::format("'{}' is taken as {}{}", path, entry.scope->label, entry.name), {}, span});
    }
    for (const Scope* scope = entry.scope; scope != nullptr; scope = scope->parent) {
        if (scope->assertion) {
            return scope->assertion;
        }
    }
    return m_interpreter.force(*entry.binding);
}

/// Resolves a name that the source does not declare. `unknown.isModule` says whether the library may be asked for it.
Term NameResolver::undeclared(Failure unknown, CallSite& site, Environment env) {
    const std::string& path = unknown.path;
    const bool isQualified = path.size() > site.name.size();
    const bool isApplied = site.isCalled || site.hasAngles;
    site.path = path;
    if (const std::optional<Term> standard = m_interpreter.python().callStandard(path, site)) {
        return *standard;
    }
    const bool isForeign = m_library.isForeign(site);
    unknown.isModule = unknown.isModule && !isForeign;
    if (std::optional<Term> value = isForeign ? std::nullopt : m_library.predefined(site, env, m_interpreter)) {
        return *value;
    }
    const bool isOfLibrary =
        unknown.isModule &&
        (isQualified ? m_library.hasFunction(site.name, site.language) || m_library.hasConstant(site.name)
                     : isApplied && m_library.hasFunction(site.name, site.language));
    if (const std::optional<Term> given = isOfLibrary ? std::nullopt : m_interpreter.definitions().supplied(path)) {
        return applied(*given, false, site, env);
    }
    if (std::optional<Term> term = unknown.isModule ? m_library.call(site) : std::nullopt) {
        return *term;
    }
    const auto isWhole = [&](std::string_view module) { return isAmong(module, m_library.words().wholeModules); };
    const bool mayBePasted = !isIncluded(site.nameSpan) && std::ranges::none_of(split(path, "."), isWhole);
    // A helper may have been pasted without the namespace or the module that it is called through.
    if (Binding* const binding = mayBePasted && isQualified && isApplied ? m_heap.global().member(site.name) : nullptr;
        binding != nullptr && binding->term && binding->term->callable() != nullptr) {
        return applied(*binding->term, false, site, env);
    }
    if (mayBePasted && (env.scope == &m_heap.global() || env.scope->parent == &m_heap.global())) {
        if (const std::optional<Term> term = nestedName(path, site.nameSpan)) {
            return applied(*term, false, site, env);
        }
    }
    unknown.isModule = isQualified ? unknown.isModule : m_library.hasNamespace(path, site.language);
    return explained(std::move(unknown), site, m_library.hintFor(site), m_program);
}

void NameResolver::bindImport(const Statement& statement, Scope& scope) {
    if (statement.target.text == "*") {
        return;
    }
    CallSite site{.name = unqualified(statement.value.text),
                  .nameSpan = statement.span,
                  .span = statement.span,
                  .language = Language::Python};
    m_heap.bind(scope, statement.target.text,
                undeclared({.path = "." + statement.value.text, .isModule = true}, site, m_heap.now(scope)));
}

} // namespace warplens
