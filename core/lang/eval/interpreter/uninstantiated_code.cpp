// Choosing the use of a template or a function whose names are listed, and entering those that the program does not
// use, so that their names have values too.

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Of `count` template arguments, how many come before those that are defaults.
std::ptrdiff_t withoutDefaults(const Signature& signature, std::size_t count, std::size_t inAngles) {
    const std::vector<Parameter>& parameters = signature.templateParameters;
    while (count > inAngles && count <= parameters.size() && !parameters[count - 1].fallback.isAbsent()) {
        --count;
    }
    return static_cast<std::ptrdiff_t>(count);
}

/// A specialisation goes by its arguments where the template has members of its own.
std::string labelOf(const Statement& definition, const OverloadSet& overloads, std::string_view source) {
    const auto isPrimary = [](const Statement* other) { return !other->target.hasAngles && !other->body.empty(); };
    const std::vector<Node>& arguments = definition.target.children;
    if (definition.kind != StatementKind::Record || !definition.target.hasAngles || arguments.empty() ||
        std::ranges::none_of(overloads.definitions, isPrimary)) {
        return definition.target.text;
    }
    const std::size_t begin = std::min(arguments.front().span.begin, source.size());
    return fmt::format("{}<{}>", definition.target.text,
                       shortened(source.substr(begin, arguments.back().span.end - begin), 80));
}

} // namespace

/// `scope` has the definition's parameters. False if the user has given one of them another value, so that this use is
/// not the one to list. A method's parameters cannot be replaced, since other methods may have seen its object.
bool Interpreter::recordInstantiation(const Statement& definition, Scope& scope, const ArgumentList& arguments,
                                      std::size_t inAngles) {
    constexpr std::size_t maxInstantiations = 64;
    const Signature& signature = *definition.signature;
    Instantiation instantiation{.arguments = arguments};
    const auto compare = [&](const Parameter& parameter, bool isReplaceable) {
        const Binding* const bound = scope.member(parameter.name);
        Term given = bound != nullptr && bound->term ? *bound->term : Failure();
        const Binding* const wanted = definitionFor(parameter.name);
        if (wanted != nullptr && !isReplaceable && given.failure() == nullptr) {
            m_overruled.insert(wanted->name);
        } else if (const std::optional<Term> value =
                       wanted != nullptr && given.failure() == nullptr ? supplied(parameter.name) : std::nullopt) {
            const Term isSame = attempt({}, [&] { return truth(isEqual(given, *value), Language::Cpp); });
            instantiation.fitsDefinitions =
                instantiation.fitsDefinitions && isSame.failure() == nullptr && isTrue(isSame);
        }
        return given;
    };
    for (const Parameter& parameter : signature.templateParameters) {
        const Term given = compare(parameter, true);
        std::ranges::copy(parameter.isPack && isTuple(given) ? itemsOf(given) : std::vector{given},
                          std::back_inserter(instantiation.templateArguments));
    }
    for (const Parameter& parameter : signature.parameters) {
        compare(parameter, scope.self == nullptr);
    }
    const bool fits = instantiation.fitsDefinitions;
    std::vector<Instantiation>& instantiations = m_instantiations[&definition];
    if (instantiations.size() < maxInstantiations ||
        (fits && std::ranges::none_of(instantiations, &Instantiation::fitsDefinitions))) {
        instantiation.description = describe(definition.target.text, instantiation.templateArguments);
        if (std::ranges::count(instantiations, instantiation.description, &Instantiation::description) == 0) {
            // Where a definition replaces an argument, the defaults are worked out anew.
            instantiation.templateArguments.erase(
                instantiation.templateArguments.begin() +
                    (fits ? std::ssize(instantiation.templateArguments)
                          : withoutDefaults(signature, instantiation.templateArguments.size(), inAngles)),
                instantiation.templateArguments.end());
            instantiations.push_back(std::move(instantiation));
        }
    }
    return fits;
}

/// Where a template has several uses and the user has chosen none, its names say which one they are of.
void Interpreter::warnOfOtherInstantiations() {
    for (const auto& [definition, instantiations] : m_instantiations) {
        const auto entered = m_entered.find(definition);
        const std::vector<Parameter>& parameters = definition->signature->templateParameters;
        if (instantiations.size() < 2 || entered == m_entered.end() ||
            failureAmong(instantiations[0].templateArguments) ||
            std::ranges::any_of(parameters, [&](const Parameter& one) { return definitionFor(one.name) != nullptr; })) {
            continue;
        }
        const auto differs = [](const Term& one, const Term& other) { return toString(one) != toString(other); };
        const auto first = std::ranges::mismatch(instantiations[0].templateArguments,
                                                 instantiations[1].templateArguments, std::not_fn(differs))
                               .in1;
        const auto index =
            std::min<std::size_t>(first - instantiations[0].templateArguments.begin(), parameters.size() - 1);
        m_defaults.emplace(parameters[index].name,
                           first != instantiations[0].templateArguments.end() ? toString(*first) : "");
        m_remarks[entered->second] = {fmt::format("these are the names of {}, and the source also uses {}",
                                                  shortened(instantiations[0].description, 80),
                                                  shortened(instantiations[1].description, 80)),
                                      "choose another",
                                      definition->target.span,
                                      {{Setting::Kind::Definition, {parameters[index].name + "=…"}}}};
    }
}

/// The last comes first, since it may call or derive from those above it, and so give them their arguments. What they
/// change outside themselves is undone, since the program does not run them.
void Interpreter::analyse() {
    // A place is wanted with the arguments that the program gives it, so `main` is entered first.
    const auto main =
        std::ranges::find_if(m_pending, [](const auto& one) { return one.second->target.text == "main"; });
    if (m_keepsEnvironments && main != m_pending.end()) {
        std::rotate(main, main + 1, m_pending.end());
    }
    speculatively(std::nullopt, [&] {
        while (!m_pending.empty()) {
            const auto [term, statement] = m_pending.back();
            m_pending.pop_back();
            const Scoped notes(m_notes, {});
            if (Scope* const type = term.scope()) {
                analyseClass(*type, *statement);
            } else {
                analyse(*term.callable(), *statement);
            }
        }
    });
    warnOfOtherInstantiations();
}

void Interpreter::analyseLambdas(const Node& node, Scope& scope) {
    if (node.lambda) {
        const Term made = withOwnLimit(node.span, [&] { return lambda(node, now(scope)); });
        if (made.callable() != nullptr) {
            speculatively(std::nullopt, [&] { analyse(*made.callable(), *node.lambda); });
        }
    }
    std::ranges::for_each(node.children, [&](const Node& part) { analyseLambdas(part, scope); });
}

void Interpreter::analyse(const Callable& callable, const Statement& definition) {
    if (m_entered.contains(&definition)) {
        return;
    }
    const std::string& name = definition.target.text;
    Scope& scope = scopeFor(callable, definition, now(m_global));
    scope.isListed = true;
    scope.isGeneric = scope.isGeneric || definition.signature->isTemplate;
    m_entered.emplace(&definition, &scope);
    const std::string outerLabel = scope.label;
    scope.label += labelOf(definition, *callable.overloads, m_source) +
                   (definition.target.language == Language::Python ? "." : "::");
    const Scoped depth(m_depth, m_depth + 1);
    Frame frame{.assertionsAreFatal = false};
    const Scoped current(m_frame, &frame);
    static_cast<void>(withOwnLimit(definition.span, [&]() -> Term {
        // What the source uses is shown with the arguments of its first use that fits the user's definitions.
        const std::vector<Instantiation>& instantiations = m_instantiations[&definition];
        const auto fitting = std::ranges::find_if(instantiations, &Instantiation::fitsDefinitions);
        const Instantiation first = instantiations.empty()
                                        ? Instantiation()
                                        : *(fitting != instantiations.end() ? fitting : instantiations.begin());
        if (definition.kind == StatementKind::Function) {
            const Entering entering(m_active, &definition);
            bindParameters(
                definition,
                {.context = &m_context, .templateArguments = {first.templateArguments}, .arguments = first.arguments},
                scope, true);
            return runBody(definition, scope, true);
        }
        bindTemplate(definition, first.templateArguments, {}, scope, true);
        if (definition.kind == StatementKind::Record) {
            scope.description = name + "<…>";
            defineMembers(definition, scope);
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
void Interpreter::analyseClass(Scope& type, const Statement& definition) {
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
        // A decorator may have replaced the method since.
        const auto own = type.bindings.find(name);
        const Binding* const binding = own != type.bindings.end() ? own->second.front() : type.member(name);
        if (const Callable* callable = binding != nullptr && binding->term ? binding->term->callable() : nullptr) {
            method = method != nullptr ? method : callable->overloads->definitions.front();
            analyse({callable->overloads, method->signature->takesSelf ? type.self : nullptr}, *method);
        }
    };
    enterMethod("__init__", nullptr); // It may be a base's.
    for (const Statement* method : methods) {
        enterMethod(method->target.text, method);
    }
}

} // namespace warplens
