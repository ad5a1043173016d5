// What a name stands for: a declaration, a definition of the user's, a name of the libraries, or nothing.

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/library/builtin_names.hpp"
#include "core/lang/source/predefined_macros.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// A function of the library costs about as much as this many nodes.
constexpr std::size_t costOfCall = 10;

bool takesAtom(std::string_view function) {
    return isAmong(function, "MMA_Atom TiledMMA make_tiled_mma Copy_Atom");
}

/// True if `alias.name(…)` can only be a module's function, whatever `alias` is.
bool isOfModule(const CallSite& site) {
    if (site.language == Language::Cpp) {
        return site.hasAngles && site.name.ends_with("_selector");
    }
    const bool isFactory = (site.name.starts_with("make_") && !site.name.starts_with("make_fragment_")) ||
                           holds(site.name, "get_smem_") || site.name.ends_with("Op") ||
                           isAmong(site.name, "get_tensor allocate_tensor");
    return (site.isCalled && isFactory) || isTagFamily(site.name);
}

bool hasStaticInteger(const Layout& layout) {
    return std::ranges::any_of(flatModes(layout),
                               [](const Mode& mode) { return mode.extent.isStatic() || mode.stride.isStatic(); });
}

/// A method sees the members as its own `type` declares them.
bool hidesMembersOf(const Scope& owner, const Scope& type) {
    const auto isOverridden = [&](const auto& named) {
        const std::optional<Term>& term = named.second.back()->term;
        return term && term->callable() != nullptr && type.bindings.contains(named.first);
    };
    return &owner != &type && (owner.kind == Scope::Kind::Object || std::ranges::any_of(owner.bindings, isOverridden));
}

/// An `operator()` without arguments looks like a constructor, and none sees the members that were assigned to.
bool isUnfollowedCall(const Term& object, const CallSite& site) {
    const Scope* const scope = object.scope();
    return site.language == Language::Cpp && site.isCalled && scope != nullptr &&
           scope->member("operator()") != nullptr && (site.arguments.size() == 0 || scope->kind == Scope::Kind::Object);
}

Term unfollowedCall(const CallSite& site) {
    return Failure{{"this call of an object is not followed", {}, site.span}};
}

/// Nothing unless the compiler defines it.
std::optional<std::int64_t> valueOfCudaMacro(const std::string& name, const Program& program) {
    const std::optional<PredefinedMacro> macro = name.starts_with("__CUDA") && !program.undefinedMacros.contains(name)
                                                     ? predefinedMacro(name, program.architecture)
                                                     : std::nullopt;
    return macro && macro->isDefined ? std::optional(macro->value) : std::nullopt;
}

/// Returns the struct that a pointer or a variable without a value was declared with, even after assignments to
/// members.
const Scope* declaredRecordOf(const Term& owner) {
    const Term* original = &owner;
    while (original->scope() != nullptr && original->scope()->kind == Scope::Kind::Object &&
           original->scope()->bases.size() == 1) {
        original = &original->scope()->bases.front();
    }
    return original->details().record;
}

/// Those of `decltype(operand)`.
Qualifiers qualifiersOfDecltype(const Node& operand, Environment env) {
    const Binding* const variable = operand.kind == NodeKind::Name ? lookUp(operand.text, env) : nullptr;
    const bool mayBeReference =
        operand.kind == NodeKind::Member || operand.kind == NodeKind::Index ||
        (operand.kind == NodeKind::Call && isAmong(operand.children.front().text, "get declval move forward"));
    return variable != nullptr ? variable->qualifiers : Qualifiers{.areUncertain = mayBeReference};
}

/// `unknown` with the words for a name that nothing declares, and with what the user could define.
Failure explained(Failure unknown, const CallSite& site, bool isForeign, const Program& program) {
    const std::string& path = unknown.path;
    unknown.cause = Failure::Cause::Missing;
    unknown.undeclared = site.name;
    unknown.diagnostic = {
        fmt::format("unknown name '{}'", shortened(path.substr(path.starts_with('.') ? 1 : 0), 100)),
        std::string(isForeign && site.isCalled
                        ? "its module is not CUTLASS's, and imports are not read; paste the function above"
                        : whyNotModelled(site.name)),
        site.nameSpan};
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

} // namespace

Term Interpreter::missing(const std::string& name, Span span, const std::string& message) {
    return supplied(name).value_or(Failure{{message, {}, span}, Failure::Cause::Missing, {name}, name});
}

/// Of the two types of a `conditional_t`, only the one that is chosen need exist.
Term Interpreter::chosenType(std::span<const Node> inAngles, CallSite& site, Environment env) {
    Term type = evaluateCondition(inAngles[0], env);
    if (type.failure() == nullptr) {
        type = evaluate(inAngles[isTrue(type) ? 1 : 2], env);
    }
    site.hasAngles = false;
    return site.name == "conditional" && type.failure() == nullptr ? Term::ofItems({type}, Collection::Kind::Trait)
                                                                   : applied(type, true, site, env);
}

Term Interpreter::reference(const Node& callee, const Node* call, Environment env) {
    const bool isNamed = callee.kind == NodeKind::Name || callee.kind == NodeKind::Member;
    CallSite site{.name = callee.text,
                  .nameSpan = callee.span,
                  .span = call != nullptr ? call->span : callee.span,
                  .language = callee.language,
                  .context = &m_context,
                  .hasAngles = callee.hasAngles,
                  .isCalled = call != nullptr};
    const std::span<const Node> inAngles =
        isNamed ? std::span(callee.children).subspan(callee.kind == NodeKind::Member ? 1 : 0) : std::span<const Node>();
    const std::span<const Node> inParentheses =
        call != nullptr ? std::span(call->children).subspan(1) : std::span<const Node>();
    if (inAngles.size() == 3 && isAmong(site.name, "conditional conditional_t")) {
        site.arguments = argumentsOf(inParentheses, env);
        return chosenType(inAngles, site, env);
    }
    if (inAngles.size() > 1 && isAmong(site.name, "MMA_Traits MMA_Atom") && m_traits.empty()) {
        // `MMA_Traits<Operation, arguments…>` is another way to write `Operation<arguments…>`.
        Node operation = inAngles.front();
        operation.hasAngles = true;
        operation.children.insert(operation.children.end(), inAngles.begin() + 1, inAngles.end());
        return inFamily(evaluate(operation, env), site.name == "MMA_Atom" ? TypeFamily::Atom : TypeFamily::Traits);
    }
    site.templateArguments = argumentsOf(inAngles, env);
    if (call != nullptr) {
        site.arguments = argumentsOf(inParentheses, env);
        step(site.span, costOfCall);
    }
    if (const std::optional<Term> lost = site.arguments.lost ? site.arguments.lost : site.templateArguments.lost) {
        return *lost;
    }
    if (site.language == Language::Cpp && site.name == "decltype" && inParentheses.size() == 1 &&
        site.arguments.size() == 1) {
        return site[0].with(qualifiersOfDecltype(inParentheses.front(), env));
    }
    if (site.name == "__shfl_sync" && inParentheses.size() >= 3 && site.arguments.size() >= 3) {
        return shuffled(*call, site, env);
    }
    return finish(callee, inParentheses, site, env);
}

/// The rest of reference(), once the arguments have values.
Term Interpreter::finish(const Node& callee, std::span<const Node> inParentheses, CallSite& site, Environment env) {
    for (std::size_t i = 0; m_program.hasStaticMark && i < std::min(inParentheses.size(), site.arguments.size()); ++i) {
        const auto* const layout = site[i].get<ComposedLayout>();
        if (inParentheses[i].kind == NodeKind::Layout && layout != nullptr && !hasStaticInteger(layout->layout)) {
            note({"these integers are dynamic, because the text marks its static ones with '_'",
                  "write _8 for a static 8", site.arguments.spans[i]});
        }
    }
    ArgumentList& holdsAtom = site.hasAngles ? site.templateArguments : site.arguments;
    if (!m_traits.empty() && holdsAtom.size() > 0 && takesAtom(site.name)) {
        holdsAtom.terms[0] = asAtom(holdsAtom.terms[0], site.name == "Copy_Atom", holdsAtom.spans[0]);
    }
    const std::size_t calls = m_calls;
    Term term = resolved(callee, site, env);
    if (const Failure* failure = term.failure(); site.language == Language::Python && site.isCalled &&
                                                 failure != nullptr && !failure->isModule && m_calls == calls) {
        invalidateArguments(site);
    }
    for (Diagnostic& warning : site.warnings) {
        warning.span = site.span;
        note(std::move(warning));
    }
    return term;
}

Term Interpreter::resolved(const Node& callee, CallSite& site, Environment env) {
    if (const std::optional<Term> listed = callee.span.begin > m_source.size() ? listedAs(callee, env) : std::nullopt) {
        return applied(*listed, false, site, env);
    }
    if (callee.kind == NodeKind::Name || callee.kind == NodeKind::Member) {
        return callee.kind == NodeKind::Name ? named(callee, site, env) : member(callee, site, env);
    }
    const bool isType = callee.kind == NodeKind::Call && callee.children.front().text == "decltype";
    const Term head = evaluate(callee, env);
    return !isType && isUnfollowedCall(head, site) ? unfollowedCall(site) : applied(head, isType, site, env);
}

Term Interpreter::applied(const Term& head, bool isType, CallSite& site, Environment env) {
    if (const Callable* callable = head.callable()) {
        const bool isFunction = callable->overloads->definitions.front()->kind == StatementKind::Function;
        if (isFunction) {
            return site.isCalled ? call(*callable, site, env) : head;
        }
        if (!site.hasAngles && !site.isCalled) {
            return head;
        }
        const Term instance = instantiate(*callable, site, env);
        site.hasAngles = false;
        return instance.callable() != nullptr ? instance : applied(instance, true, site, env);
    }
    if (!site.isCalled) {
        return head;
    }
    if (head.scope() != nullptr) {
        return construct(*head.scope(), site, env);
    }
    if (const Failure* alias = head.failure(); alias != nullptr && alias->isModule && !alias->path.empty()) {
        // `f = cute.make_layout`, and then `f(…)`.
        site.name = unqualified(alias->path);
        site.path = alias->path;
        return callLibrary(site).value_or(head);
    }
    return callValue(head, isType, site);
}

Term Interpreter::named(const Node& name, CallSite& site, Environment env) {
    // Python goes from left to right, so a name shows what an earlier call in its expression did.
    env.time = name.language == Language::Python && m_isEager ? std::max(env.time, m_clock) : env.time;
    if (Binding* const binding = lookUp(name.text, env)) {
        const Term head = force(*binding);
        if (binding->statement != nullptr && !binding->statement->namesType && isUnfollowedCall(head, site)) {
            return unfollowedCall(site);
        }
        if (const auto hidden = m_program.hiddenChanges.find(name.text); hidden != m_program.hiddenChanges.end()) {
            note(hidden->second);
        }
        // A variable may have taken a function's name, as `size` does in `int size = size<0>(a) * size<1>(a);`.
        if (head.callable() != nullptr || !site.hasAngles || !isLibraryFunction(name.text, name.language)) {
            return applied(head, binding->statement != nullptr && binding->statement->namesType, site, env);
        }
    }
    if (name.language == Language::Cpp && name.text == "dim3") {
        return dim3(site, env);
    }
    if (name.language == Language::Python && isAmong(name.text, "super __name__")) {
        return name.text == "super" ? superOf(env) : Term::ofText("__main__");
    }
    if (name.language == Language::Python && site.isCalled && isAmong(name.text, "exec globals")) {
        invalidateAttributes(m_global, site.span);
    }
    if (name.language == Language::Python && site.isCalled && isAmong(name.text, "setattr delattr vars type")) {
        return setAttribute(site);
    }
    if (const std::optional<std::int64_t> value = valueOfCudaMacro(name.text, m_program)) {
        return supplied(name.text).value_or(Integer::dynamic(*value));
    }
    const bool mayBeForeign = m_hasForeignImport && !m_hasDslImport &&
                              findFunction(name.text, name.language) != nullptr && !isPythonBuiltin(name.text);
    return undeclared({.path = name.text, .isModule = !mayBeForeign}, site, env);
}

Term Interpreter::memberOfScope(Scope& owner, const Node& node, CallSite& site, Environment env) {
    if (owner.assertion) {
        return *owner.assertion;
    }
    if (Binding* const binding = owner.member(node.text)) {
        Term head = force(*binding);
        if (const Callable* method = head.callable();
            method != nullptr && node.language == Language::Python && binding->env.scope->kind == Scope::Kind::Class) {
            const Signature& signature = *method->overloads->definitions.front()->signature;
            Scope* const self = owner.kind == Scope::Kind::Object && owner.self != nullptr ? owner.self : &owner;
            head = Callable{method->overloads,
                            signature.takesSelf && (owner.kind == Scope::Kind::Object || signature.parameters.empty() ||
                                                    signature.parameters.front().name == "cls")
                                ? self
                                : nullptr};
            site.isCalled = site.isCalled || signature.isProperty;
        }
        if (head.callable() != nullptr && site.isCalled && node.language == Language::Cpp && !node.isScoped &&
            hidesMembersOf(owner, *binding->env.scope)) {
            return Failure{{"this method may use a member that was assigned to or overridden, which is not followed",
                            {},
                            site.span}};
        }
        return applied(head, binding->statement != nullptr && binding->statement->namesType, site, env);
    }
    for (const Term& base : owner.bases) {
        if (base.value() != nullptr) {
            return callMember(base, node.children.front().span, site);
        }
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

Term Interpreter::member(const Node& node, CallSite& site, Environment env) {
    const Node& ownerNode = node.children.front();
    Term owner = evaluate(ownerNode, env);
    if (owner.callable() != nullptr && node.isScoped) {
        CallSite bare{
            .name = ownerNode.text, .nameSpan = ownerNode.span, .span = ownerNode.span, .context = &m_context};
        owner = instantiate(*owner.callable(), bare, env);
    }
    Term term = memberOf(owner, node, site, env);
    // A value that the user supplies for `params.rows` has the type that the struct declares for `rows`.
    const Scope* const record = declaredRecordOf(owner);
    const Binding* const field = record != nullptr ? record->member(node.text) : nullptr;
    if (field == nullptr) {
        return term;
    }
    if (field->statement != nullptr) {
        return coerced(term, field->statement->type, field->env);
    }
    if (const Callable* method = field->term ? field->term->callable() : nullptr) {
        return coerced(term, method->overloads->definitions.front()->type, field->env);
    }
    return attempt(node.span, [&] { return converted(term, field->term.value_or(underscore())); });
}

Term Interpreter::memberOf(const Term& owner, const Node& node, CallSite& site, Environment env) {
    const Node& ownerNode = node.children.front();
    if (Scope* const scope = owner.scope()) {
        if (node.text == "__dict__" || node.text == "__setattr__") {
            invalidateAttributes(owner, node.span);
        }
        return memberOfScope(*scope, node, site, env);
    }
    if (owner.callable() != nullptr && owner.callable()->overloads->cache != nullptr && node.text == "cache_clear") {
        clearCache(*owner.callable()->overloads, site.span);
    }
    if (owner.container() != nullptr && owner.failure() == nullptr && !isAmong(site.name, "get index")) {
        return callOnContainer(owner, site);
    }
    if (const std::string path = pathOf(ownerNode); owner.get<Iterator>() != nullptr && !path.empty() &&
                                                    !isLibraryFunction(site.name, site.language) && !site.isCalled) {
        // `params->rows` is a value that the user may give.
        return undeclared({.path = path + "." + node.text}, site, env);
    }
    const Failure* const failure = owner.failure();
    if (failure == nullptr) {
        return callMember(owner, ownerNode.span, site);
    }
    if (failure->cause == Failure::Cause::Missing && isAmong(site.name, "get_tensor allocate_tensor")) {
        return callMember(owner, ownerNode.span, site);
    }
    if (site.name == "allocate" && site.arguments.size() > 0 && site[0].scope() != nullptr &&
        site[0].scope()->isStorage) {
        return site[0];
    }
    if (failure->path.empty()) {
        // Such as `mA.element_type`, for an `mA` that could not be made.
        return supplied(pathOf(node)).value_or(owner);
    }
    Failure longer{.path = failure->path + (node.isScoped ? "::" : ".") + node.text,
                   .isModule = failure->isModule || isOfModule(site)};
    Term term = undeclared(std::move(longer), site, env);
    const bool needsOwner =
        site.isCalled || isAmong(site.name, "width value type layout shape stride outer inner iterator");
    if (term.failure() == nullptr || term.failure()->path.empty() || failure->isModule || !needsOwner) {
        return term;
    }
    return failureAmong({&owner, 1}).value_or(owner);
}

/// In an option, a name as it is listed: `tile#1`, or a name inside a function.
std::optional<Term> Interpreter::listedAs(const Node& name, Environment env) {
    const bool isNumbered = holds(name.text, "#");
    const Node& root = rootOf(name);
    const Binding* const owner = name.kind == NodeKind::Member && !root.hasAngles ? lookUp(root.text, env) : nullptr;
    const Callable* const function = owner != nullptr && owner->term ? owner->term->callable() : nullptr;
    if (!isNumbered &&
        (function == nullptr || function->overloads->definitions.front()->kind != StatementKind::Function)) {
        return std::nullopt;
    }
    const std::string path = pathOf(name);
    auto entry = std::ranges::find(m_entries, path, &ListingEntry::listedName);
    if (entry == m_entries.end() && isNumbered) {
        const auto isMeant = [&](const ListingEntry& other) { return unqualified(other.listedName) == path; };
        if (std::ranges::count_if(m_entries, isMeant) != 1) {
            return Failure{{fmt::format("no name is listed as '{}'", shortened(path, 100)), {}, name.span}};
        }
        entry = std::ranges::find_if(m_entries, isMeant);
    }
    return entry != m_entries.end() ? std::optional(force(*entry->binding)) : std::nullopt;
}

/// From outside, a name inside a struct or a function may go without its qualifier.
std::optional<Term> Interpreter::nestedName(const std::string& path, Span span) {
    const bool isOption = span.begin > m_source.size();
    const auto found = m_inside.find(path);
    if (found == m_inside.end()) {
        const auto hasIt = [&](const Scope& scope) {
            return scope.kind == Scope::Kind::Namespace && scope.member(path) != nullptr;
        };
        const auto holder = isOption ? std::ranges::find_if(m_scopes, hasIt) : m_scopes.end();
        return holder != m_scopes.end() ? std::optional(force(*holder->member(path))) : std::nullopt;
    }
    const ListingEntry& entry = *found->second.back();
    if (!isOption && (span.begin < entry.statement->span.end || entry.scope->kind == Scope::Kind::Block)) {
        return std::nullopt;
    }
    if (!isOption || found->second.front()->scope != entry.scope) {
        note({fmt::format("'{}' is taken as {}{}", path, entry.scope->label, entry.name), {}, span});
    }
    for (const Scope* scope = entry.scope; scope != nullptr; scope = scope->parent) {
        if (scope->assertion) {
            return scope->assertion;
        }
    }
    return force(*entry.binding);
}

/// `unknown.isModule` says whether the libraries may be asked for the name.
Term Interpreter::undeclared(Failure unknown, CallSite& site, Environment env) {
    const std::string& path = unknown.path;
    const bool isQualified = path.size() > site.name.size();
    const bool isApplied = site.isCalled || site.hasAngles;
    const bool isForeign = !mayBeOfLibrary(path, site);
    unknown.isModule = unknown.isModule && !isForeign;
    site.path = path;
    if (!isQualified && (m_usedNamespaces.contains("std") || m_usedNamespaces.contains("std::" + path))) {
        // With both namespaces open, a name that both have could be either's.
        site.path = (m_usedNamespaces.contains("cute") ? "?::" : "std::") + path;
    }
    if (std::optional<Term> index = isForeign ? std::nullopt : ofLaunch(path, site)) {
        return *index;
    }
    const bool isLibrarys =
        unknown.isModule &&
        (isQualified ? isBuiltinName(site.name, m_context.catalogue) || isLibraryFunction(site.name, site.language)
                     : isApplied && isLibraryFunction(site.name, site.language));
    if (const std::optional<Term> given = isLibrarys ? std::nullopt : supplied(path)) {
        return applied(*given, false, site, env);
    }
    if (site.name == "compile" && !isForeign && site.arguments.size() > 0 && site[0].failure() == nullptr) {
        // `cute.compile(f, arguments…)` traces that call.
        CallSite traced = site;
        traced.arguments = {};
        for (std::size_t i = 1; i < site.arguments.size(); ++i) {
            traced.arguments.add(site[i], site.arguments.spans[i], site.arguments.keywords[i]);
        }
        return applied(site[0], false, traced, env);
    }
    if (std::optional<Term> term = unknown.isModule ? callLibrary(site) : std::nullopt) {
        return *term;
    }
    // A helper may have been pasted without the namespace or the module that it is called through.
    if (Binding* const binding = isQualified && isApplied ? m_global.member(site.name) : nullptr;
        binding != nullptr && binding->term && binding->term->callable() != nullptr) {
        return applied(*binding->term, false, site, env);
    }
    if (env.scope == &m_global || env.scope->parent == &m_global) {
        if (const std::optional<Term> term = nestedName(path, site.nameSpan)) {
            return applied(*term, false, site, env);
        }
    }
    unknown.isModule = isQualified ? unknown.isModule : isLibraryNamespace(path, site.language);
    return explained(std::move(unknown), site, isForeign, m_program);
}

} // namespace warplens
