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
bool isOfModule(const Use& use) {
    if (use.language == Language::Cpp) {
        return use.hasAngles && use.name.ends_with("_selector");
    }
    const bool isFactory = (use.name.starts_with("make_") && !use.name.starts_with("make_fragment_")) ||
                           holds(use.name, "get_smem_") || use.name.ends_with("Op") ||
                           isAmong(use.name, "get_tensor allocate_tensor");
    return (use.isCalled && isFactory) || isTagFamily(use.name);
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
bool isUnfollowedCall(const Term& object, const Use& use) {
    const Scope* const scope = object.scope();
    return use.language == Language::Cpp && use.isCalled && scope != nullptr &&
           scope->member("operator()") != nullptr && (use.arguments.size() == 0 || scope->kind == Scope::Kind::Object);
}

Term unfollowedCall(const Use& use) {
    return Failure{{"this call of an object is not followed", {}, use.span}};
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
Qualifiers qualifiersOfDecltype(const Node& operand, Place place) {
    const Binding* const variable = operand.kind == NodeKind::Name ? lookUp(operand.text, place) : nullptr;
    const bool mayBeReference =
        operand.kind == NodeKind::Member || operand.kind == NodeKind::Index ||
        (operand.kind == NodeKind::Call && isAmong(operand.children.front().text, "get declval move forward"));
    return variable != nullptr ? variable->qualifiers : Qualifiers{.areUncertain = mayBeReference};
}

/// `unknown` with the words for a name that nothing declares, and with what the user could define.
Failure explained(Failure unknown, const Use& use, bool isForeign, const Program& program) {
    const std::string& path = unknown.path;
    unknown.cause = Failure::Cause::Missing;
    unknown.undeclared = use.name;
    unknown.diagnostic = {
        fmt::format("unknown name '{}'", shortened(path.substr(path.starts_with('.') ? 1 : 0), 100)),
        std::string(isForeign && use.isCalled
                        ? "its module is not CUTLASS's, and imports are not read; paste the function above"
                        : whyNotModelled(use.name)),
        use.nameSpan};
    if (const auto hidden = program.hiddenNames.find(use.name); hidden != program.hiddenNames.end()) {
        unknown.missing = program.assumptions[hidden->second].macros;
        unknown.diagnostic.message =
            fmt::format("'{}' is defined only under an #if that {}", use.name,
                        unknown.missing.empty() ? "is not understood" : "needs " + join(unknown.missing, " and "));
        unknown.undeclared.clear();
    } else if (!unknown.isModule && !use.hasAngles && (!use.isCalled || use.arguments.size() == 0)) {
        unknown.missing = {std::string(path.starts_with('.') ? unqualified(path) : path)};
    }
    return unknown;
}

} // namespace

Term Interpreter::missing(const std::string& name, Span span, const std::string& message) {
    return supplied(name).value_or(Failure{{message, {}, span}, Failure::Cause::Missing, {name}, name});
}

/// Of the two types of a `conditional_t`, only the one that is chosen need exist.
Term Interpreter::chosenType(std::span<const Node> inAngles, Use& use, Place place) {
    Term type = decide(inAngles[0], place);
    if (type.failure() == nullptr) {
        type = evaluate(inAngles[isTrue(type) ? 1 : 2], place);
    }
    use.hasAngles = false;
    return use.name == "conditional" && type.failure() == nullptr ? Term::ofItems({type}, Sequence::Kind::Trait)
                                                                  : applied(type, true, use, place);
}

Term Interpreter::reference(const Node& callee, const Node* call, Place place) {
    const bool isNamed = callee.kind == NodeKind::Name || callee.kind == NodeKind::Member;
    Use use{.name = callee.text,
            .nameSpan = callee.span,
            .span = call != nullptr ? call->span : callee.span,
            .language = callee.language,
            .surroundings = &m_surroundings,
            .hasAngles = callee.hasAngles,
            .isCalled = call != nullptr};
    const std::span<const Node> inAngles =
        isNamed ? std::span(callee.children).subspan(callee.kind == NodeKind::Member ? 1 : 0) : std::span<const Node>();
    const std::span<const Node> inParentheses =
        call != nullptr ? std::span(call->children).subspan(1) : std::span<const Node>();
    if (inAngles.size() == 3 && isAmong(use.name, "conditional conditional_t")) {
        use.arguments = argumentsOf(inParentheses, place);
        return chosenType(inAngles, use, place);
    }
    if (inAngles.size() > 1 && isAmong(use.name, "MMA_Traits MMA_Atom") && m_traits.empty()) {
        // `MMA_Traits<Operation, arguments…>` is another way to write `Operation<arguments…>`.
        Node operation = inAngles.front();
        operation.hasAngles = true;
        operation.children.insert(operation.children.end(), inAngles.begin() + 1, inAngles.end());
        return inFamily(evaluate(operation, place), use.name == "MMA_Atom" ? TypeFamily::Atom : TypeFamily::Traits);
    }
    use.templateArguments = argumentsOf(inAngles, place);
    if (call != nullptr) {
        use.arguments = argumentsOf(inParentheses, place);
        step(use.span, costOfCall);
    }
    if (const std::optional<Term> lost = use.arguments.lost ? use.arguments.lost : use.templateArguments.lost) {
        return *lost;
    }
    if (use.language == Language::Cpp && use.name == "decltype" && inParentheses.size() == 1 &&
        use.arguments.size() == 1) {
        return use[0].with(qualifiersOfDecltype(inParentheses.front(), place));
    }
    if (use.name == "__shfl_sync" && inParentheses.size() >= 3 && use.arguments.size() >= 3) {
        return shuffled(*call, use, place);
    }
    return finish(callee, inParentheses, use, place);
}

/// The rest of reference(), once the arguments have values.
Term Interpreter::finish(const Node& callee, std::span<const Node> inParentheses, Use& use, Place place) {
    for (std::size_t i = 0; m_program.hasStaticMark && i < std::min(inParentheses.size(), use.arguments.size()); ++i) {
        const auto* const layout = use[i].get<ComposedLayout>();
        if (inParentheses[i].kind == NodeKind::Layout && layout != nullptr && !hasStaticInteger(layout->layout)) {
            note({"these integers are dynamic, because the text marks its static ones with '_'",
                  "write _8 for a static 8", use.arguments.spans[i]});
        }
    }
    ArgumentList& holdsAtom = use.hasAngles ? use.templateArguments : use.arguments;
    if (!m_traits.empty() && holdsAtom.size() > 0 && takesAtom(use.name)) {
        holdsAtom.terms[0] = asAtom(holdsAtom.terms[0], use.name == "Copy_Atom", holdsAtom.spans[0]);
    }
    const std::size_t calls = m_calls;
    Term term = resolved(callee, use, place);
    if (const Failure* failure = term.failure(); use.language == Language::Python && use.isCalled &&
                                                 failure != nullptr && !failure->isModule && m_calls == calls) {
        doubtArguments(use);
    }
    for (Diagnostic& warning : use.warnings) {
        warning.span = use.span;
        note(std::move(warning));
    }
    return term;
}

Term Interpreter::resolved(const Node& callee, Use& use, Place place) {
    if (const std::optional<Term> listed =
            callee.span.begin > m_source.size() ? listedAs(callee, place) : std::nullopt) {
        return applied(*listed, false, use, place);
    }
    if (callee.kind == NodeKind::Name || callee.kind == NodeKind::Member) {
        return callee.kind == NodeKind::Name ? named(callee, use, place) : member(callee, use, place);
    }
    const bool isType = callee.kind == NodeKind::Call && callee.children.front().text == "decltype";
    const Term head = evaluate(callee, place);
    return !isType && isUnfollowedCall(head, use) ? unfollowedCall(use) : applied(head, isType, use, place);
}

Term Interpreter::applied(const Term& head, bool isType, Use& use, Place place) {
    if (const Callable* callable = head.callable()) {
        const bool isFunction = callable->routine->definitions.front()->kind == StatementKind::Function;
        if (isFunction) {
            return use.isCalled ? call(*callable, use, place) : head;
        }
        if (!use.hasAngles && !use.isCalled) {
            return head;
        }
        const Term instance = instantiate(*callable, use, place);
        use.hasAngles = false;
        return instance.callable() != nullptr ? instance : applied(instance, true, use, place);
    }
    if (!use.isCalled) {
        return head;
    }
    if (head.scope() != nullptr) {
        return construct(*head.scope(), use, place);
    }
    if (const Failure* alias = head.failure(); alias != nullptr && alias->isModule && !alias->path.empty()) {
        // `f = cute.make_layout`, and then `f(…)`.
        use.name = unqualified(alias->path);
        use.path = alias->path;
        return useLibrary(use).value_or(head);
    }
    return useValue(head, isType, use);
}

Term Interpreter::named(const Node& name, Use& use, Place place) {
    // Python goes from left to right, so a name shows what an earlier call in its expression did.
    place.time = name.language == Language::Python && m_isInTurn ? std::max(place.time, m_clock) : place.time;
    if (Binding* const binding = lookUp(name.text, place)) {
        const Term head = force(*binding);
        if (binding->statement != nullptr && !binding->statement->namesType && isUnfollowedCall(head, use)) {
            return unfollowedCall(use);
        }
        if (const auto hidden = m_program.hiddenChanges.find(name.text); hidden != m_program.hiddenChanges.end()) {
            note(hidden->second);
        }
        // A variable may have taken a function's name, as `size` does in `int size = size<0>(a) * size<1>(a);`.
        if (head.callable() != nullptr || !use.hasAngles || !isLibraryFunction(name.text, name.language)) {
            return applied(head, binding->statement != nullptr && binding->statement->namesType, use, place);
        }
    }
    if (name.language == Language::Cpp && name.text == "dim3") {
        return dim3(use, place);
    }
    if (name.language == Language::Python && isAmong(name.text, "super __name__")) {
        return name.text == "super" ? superOf(place) : Term::ofText("__main__");
    }
    if (name.language == Language::Python && use.isCalled && isAmong(name.text, "exec globals")) {
        doubtAttributes(m_global, use.span);
    }
    if (name.language == Language::Python && use.isCalled && isAmong(name.text, "setattr delattr vars type")) {
        return setAttribute(use);
    }
    if (const std::optional<std::int64_t> value = valueOfCudaMacro(name.text, m_program)) {
        return supplied(name.text).value_or(Integer::dynamic(*value));
    }
    const bool mayBeForeign = m_hasForeignImport && !m_hasDslImport &&
                              findFunction(name.text, name.language) != nullptr && !isPythonBuiltin(name.text);
    return undeclared({.path = name.text, .isModule = !mayBeForeign}, use, place);
}

Term Interpreter::memberOfScope(Scope& owner, const Node& node, Use& use, Place place) {
    if (owner.assertion) {
        return *owner.assertion;
    }
    if (Binding* const binding = owner.member(node.text)) {
        Term head = force(*binding);
        if (const Callable* method = head.callable(); method != nullptr && node.language == Language::Python &&
                                                      binding->place.scope->kind == Scope::Kind::Class) {
            const Signature& signature = *method->routine->definitions.front()->signature;
            Scope* const self = owner.kind == Scope::Kind::Object && owner.self != nullptr ? owner.self : &owner;
            head = Callable{method->routine,
                            signature.takesSelf && (owner.kind == Scope::Kind::Object || signature.parameters.empty() ||
                                                    signature.parameters.front().name == "cls")
                                ? self
                                : nullptr};
            use.isCalled = use.isCalled || signature.isProperty;
        }
        if (head.callable() != nullptr && use.isCalled && node.language == Language::Cpp && !node.isScoped &&
            hidesMembersOf(owner, *binding->place.scope)) {
            return Failure{{"this method may use a member that was assigned to or overridden, which is not followed",
                            {},
                            use.span}};
        }
        return applied(head, binding->statement != nullptr && binding->statement->namesType, use, place);
    }
    for (const Term& base : owner.bases) {
        if (base.value() != nullptr) {
            return useMember(base, node.children.front().span, use);
        }
    }
    std::string path = pathOf(node);
    path = path.empty() ? node.text : path;
    const bool isNamespace = owner.kind == Scope::Kind::Namespace;
    Term term = undeclared({.path = path, .isModule = isNamespace}, use, place);
    if (term.failure() == nullptr || owner.kind != Scope::Kind::Struct) {
        return term;
    }
    return failureAmong(owner.bases)
        .value_or(Failure{{fmt::format("{} has no member '{}'", owner.description, node.text), {}, node.span}});
}

Term Interpreter::member(const Node& node, Use& use, Place place) {
    const Node& ownerNode = node.children.front();
    Term owner = evaluate(ownerNode, place);
    if (owner.callable() != nullptr && node.isScoped) {
        Use bare{.name = ownerNode.text,
                 .nameSpan = ownerNode.span,
                 .span = ownerNode.span,
                 .surroundings = &m_surroundings};
        owner = instantiate(*owner.callable(), bare, place);
    }
    Term term = memberOf(owner, node, use, place);
    // A value that the user supplies for `params.rows` has the type that the struct declares for `rows`.
    const Scope* const record = declaredRecordOf(owner);
    const Binding* const field = record != nullptr ? record->member(node.text) : nullptr;
    if (field == nullptr) {
        return term;
    }
    if (field->statement != nullptr) {
        return typed(term, field->statement->type, field->place);
    }
    if (const Callable* method = field->term ? field->term->callable() : nullptr) {
        return typed(term, method->routine->definitions.front()->type, field->place);
    }
    return attempt(node.span, [&] { return converted(term, field->term.value_or(underscore())); });
}

Term Interpreter::memberOf(const Term& owner, const Node& node, Use& use, Place place) {
    const Node& ownerNode = node.children.front();
    if (Scope* const scope = owner.scope()) {
        if (node.text == "__dict__" || node.text == "__setattr__") {
            doubtAttributes(owner, node.span);
        }
        return memberOfScope(*scope, node, use, place);
    }
    if (owner.callable() != nullptr && owner.callable()->routine->cache != nullptr && node.text == "cache_clear") {
        clearCache(*owner.callable()->routine, use.span);
    }
    if (owner.container() != nullptr && owner.failure() == nullptr && !isAmong(use.name, "get index")) {
        return callOnContainer(owner, use);
    }
    if (const std::string path = pathOf(ownerNode); owner.get<Iterator>() != nullptr && !path.empty() &&
                                                    !isLibraryFunction(use.name, use.language) && !use.isCalled) {
        // `params->rows` is a value that the user may give.
        return undeclared({.path = path + "." + node.text}, use, place);
    }
    const Failure* const failure = owner.failure();
    if (failure == nullptr) {
        return useMember(owner, ownerNode.span, use);
    }
    if (failure->cause == Failure::Cause::Missing && isAmong(use.name, "get_tensor allocate_tensor")) {
        return useMember(owner, ownerNode.span, use);
    }
    if (use.name == "allocate" && use.arguments.size() > 0 && use[0].scope() != nullptr && use[0].scope()->isStorage) {
        return use[0];
    }
    if (failure->path.empty()) {
        // Such as `mA.element_type`, for an `mA` that could not be made.
        return supplied(pathOf(node)).value_or(owner);
    }
    Failure longer{.path = failure->path + (node.isScoped ? "::" : ".") + node.text,
                   .isModule = failure->isModule || isOfModule(use)};
    Term term = undeclared(std::move(longer), use, place);
    const bool needsOwner =
        use.isCalled || isAmong(use.name, "width value type layout shape stride outer inner iterator");
    if (term.failure() == nullptr || term.failure()->path.empty() || failure->isModule || !needsOwner) {
        return term;
    }
    return failureAmong({&owner, 1}).value_or(owner);
}

/// In an option, a name as it is listed: `tile#1`, or a name inside a function.
std::optional<Term> Interpreter::listedAs(const Node& name, Place place) {
    const bool isNumbered = holds(name.text, "#");
    const Node& root = rootOf(name);
    const Binding* const owner = name.kind == NodeKind::Member && !root.hasAngles ? lookUp(root.text, place) : nullptr;
    const Callable* const function = owner != nullptr && owner->term ? owner->term->callable() : nullptr;
    if (!isNumbered &&
        (function == nullptr || function->routine->definitions.front()->kind != StatementKind::Function)) {
        return std::nullopt;
    }
    const std::string path = pathOf(name);
    auto entry = std::ranges::find(m_entries, path, &Entry::listedName);
    if (entry == m_entries.end() && isNumbered) {
        const auto isMeant = [&](const Entry& other) { return unqualified(other.listedName) == path; };
        if (std::ranges::count_if(m_entries, isMeant) != 1) {
            return Failure{{fmt::format("no name is listed as '{}'", shortened(path, 100)), {}, name.span}};
        }
        entry = std::ranges::find_if(m_entries, isMeant);
    }
    return entry != m_entries.end() ? std::optional(force(*entry->binding)) : std::nullopt;
}

/// From outside, a name inside a struct or a function may go without its qualifier.
std::optional<Term> Interpreter::fromInside(const std::string& path, Span span) {
    const bool isOption = span.begin > m_source.size();
    const auto found = m_inside.find(path);
    if (found == m_inside.end()) {
        const auto hasIt = [&](const Scope& scope) {
            return scope.kind == Scope::Kind::Namespace && scope.member(path) != nullptr;
        };
        const auto holder = isOption ? std::ranges::find_if(m_scopes, hasIt) : m_scopes.end();
        return holder != m_scopes.end() ? std::optional(force(*holder->member(path))) : std::nullopt;
    }
    const Entry& entry = *found->second.back();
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
Term Interpreter::undeclared(Failure unknown, Use& use, Place place) {
    const std::string& path = unknown.path;
    const bool isQualified = path.size() > use.name.size();
    const bool isApplied = use.isCalled || use.hasAngles;
    const bool isForeign = !mayBeOfLibrary(path, use);
    unknown.isModule = unknown.isModule && !isForeign;
    use.path = path;
    if (!isQualified && (m_usedNamespaces.contains("std") || m_usedNamespaces.contains("std::" + path))) {
        // With both namespaces open, a name that both have could be either's.
        use.path = (m_usedNamespaces.contains("cute") ? "?::" : "std::") + path;
    }
    if (std::optional<Term> index = isForeign ? std::nullopt : ofLaunch(path, use)) {
        return *index;
    }
    const bool isLibrarys = unknown.isModule && (isQualified ? isBuiltinName(use.name, m_surroundings.catalogue) ||
                                                                   isLibraryFunction(use.name, use.language)
                                                             : isApplied && isLibraryFunction(use.name, use.language));
    if (const std::optional<Term> given = isLibrarys ? std::nullopt : supplied(path)) {
        return applied(*given, false, use, place);
    }
    if (use.name == "compile" && !isForeign && use.arguments.size() > 0 && use[0].failure() == nullptr) {
        // `cute.compile(f, arguments…)` traces that call.
        Use traced = use;
        traced.arguments = {};
        for (std::size_t i = 1; i < use.arguments.size(); ++i) {
            traced.arguments.add(use[i], use.arguments.spans[i], use.arguments.keywords[i]);
        }
        return applied(use[0], false, traced, place);
    }
    if (std::optional<Term> term = unknown.isModule ? useLibrary(use) : std::nullopt) {
        return *term;
    }
    // A helper may have been pasted without the namespace or the module that it is called through.
    if (Binding* const binding = isQualified && isApplied ? m_global.member(use.name) : nullptr;
        binding != nullptr && binding->term && binding->term->callable() != nullptr) {
        return applied(*binding->term, false, use, place);
    }
    if (place.scope == &m_global || place.scope->parent == &m_global) {
        if (const std::optional<Term> term = fromInside(path, use.nameSpan)) {
            return applied(*term, false, use, place);
        }
    }
    unknown.isModule = isQualified ? unknown.isModule : isLibraryNamespace(path, use.language);
    return explained(std::move(unknown), use, isForeign, m_program);
}

} // namespace warplens
