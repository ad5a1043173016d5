#include "core/lang/eval/interpreter/uninstantiated_code.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Returns how many of the `count` template arguments come before those that are defaults.
std::ptrdiff_t withoutDefaults(const Signature& signature, std::size_t count, std::size_t inAngles) {
    const std::vector<Parameter>& parameters = signature.templateParameters;
    while (count > inAngles && count <= parameters.size() && !parameters[count - 1].fallback.isAbsent()) {
        --count;
    }
    return static_cast<std::ptrdiff_t>(count);
}

/// Returns the label for a definition's names. A specialisation is labelled with its arguments if the primary template
/// has members of its own.
std::string labelOf(const Statement& definition, const OverloadSet& overloads, std::string_view source) {
    const std::vector<Node>& arguments = definition.target.children;
    if (definition.kind != StatementKind::Record || !definition.target.hasAngles || arguments.empty() ||
        overloads.primary == nullptr || overloads.primary->body.empty()) {
        return definition.target.text;
    }
    const std::size_t begin = std::min(arguments.front().span.begin, source.size());
    return fmt::format("{}<{}>", definition.target.text,
                       shortened(source.substr(begin, arguments.back().span.end - begin), 80));
}

/// Returns true if the function lies in one that is traced, or in a class with such a method. That is where its missing
/// caller would be.
bool liesInTracedCode(const Scope& function, const LibraryWords& words) {
    const auto isTraced = [&](const Statement& one) { return hasDecorator(one, words.tracingDecorators); };
    for (const Scope* outer = function.parent; outer != nullptr; outer = outer->parent) {
        if ((outer->kind == Scope::Kind::Function && isTraced(*outer->overloads->definitions.front())) ||
            (outer->kind == Scope::Kind::Class && outer->definition != nullptr &&
             std::ranges::any_of(outer->definition->body, isTraced))) {
            return true;
        }
    }
    return false;
}

} // namespace

UninstantiatedCode::UninstantiatedCode(Interpreter& interpreter)
    : m_interpreter(interpreter), m_source(interpreter.source()), m_library(interpreter.library()),
      m_budget(interpreter.budget()), m_warnings(interpreter.warnings()), m_heap(interpreter.heap()),
      m_listing(interpreter.listing()) {}

bool UninstantiatedCode::recordInstantiation(const Statement& definition, Scope& scope, const ArgumentList& arguments,
                                             std::size_t inAngles) {
    constexpr std::size_t maxInstantiations = 64;
    const Signature& signature = *definition.signature;
    Instantiation instantiation{.arguments = arguments};
    const auto compare = [&](const Parameter& parameter, bool isReplaceable) {
        const Binding* const bound = scope.member(parameter.name);
        Term given = bound != nullptr && bound->term ? *bound->term : Failure();
        const Binding* const wanted = m_interpreter.definitions().definitionFor(parameter.name);
        if (wanted != nullptr && !isReplaceable && given.failure() == nullptr) {
            m_interpreter.definitions().markOverruled(wanted->name);
        } else if (const std::optional<Term> value = wanted != nullptr && given.failure() == nullptr
                                                         ? m_interpreter.definitions().supplied(parameter.name)
                                                         : std::nullopt) {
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
    std::vector<Instantiation>& instantiations = m_instantiations[&definition];
    // A definition of the template's own name is the number of the instantiation that the user wants, from 1.
    if (const std::optional<Term> wanted =
            signature.isTemplate ? m_interpreter.definitions().supplied(definition.target.text) : std::nullopt;
        wanted && wanted->integer() != nullptr) {
        const auto earlier =
            std::ranges::find(instantiations, describe(definition.target.text, instantiation.templateArguments),
                              &Instantiation::description);
        instantiation.fitsDefinitions =
            instantiation.fitsDefinitions && wanted->integer()->number() == earlier - instantiations.begin() + 1;
    }
    const bool fits = instantiation.fitsDefinitions;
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

void UninstantiatedCode::noteDiscarded(std::span<const Statement> statements, Span condition) {
    if (statements.empty() || !m_discardedBranches.insert(statements.data()).second) {
        return;
    }
    for (const Statement& statement : statements) {
        if (statement.value.kind == NodeKind::Call) {
            m_discardedCalls.emplace(statement.value.children.front().text, condition);
        }
        noteDiscarded(statement.body, condition);
        noteDiscarded(statement.otherwise, condition);
    }
}

std::optional<Span> UninstantiatedCode::conditionThatDiscards(const Statement& function) const {
    const auto call = m_discardedCalls.find(function.target.text);
    const auto used = m_instantiations.find(&function);
    const bool isCalled = used != m_instantiations.end() && !used->second.empty();
    return call != m_discardedCalls.end() && !isCalled ? std::optional(call->second) : std::nullopt;
}

/// Warns on the names of each template that has several instantiations, of which the user has chosen none.
void UninstantiatedCode::warnOfOtherInstantiations() {
    for (const auto& [definition, instantiations] : m_instantiations) {
        const auto entered = m_entered.find(definition);
        const std::vector<Parameter>& parameters = definition->signature->templateParameters;
        const std::string& name = definition->target.text;
        const bool isChosen = m_interpreter.definitions().definitionFor(name) != nullptr;
        if (entered != m_entered.end() && isChosen && definition->signature->isTemplate &&
            std::ranges::none_of(instantiations, &Instantiation::fitsDefinitions)) {
            entered->second->assertion =
                Failure{{fmt::format("the source uses {} in {}, and none of them is the one that was chosen", name,
                                     counted(std::ssize(instantiations), "way")),
                         {},
                         definition->target.span}};
        }
        if (instantiations.size() < 2 || isChosen || entered == m_entered.end() ||
            failureAmong(instantiations[0].templateArguments) ||
            std::ranges::any_of(parameters, [&](const Parameter& one) {
                return m_interpreter.definitions().definitionFor(one.name) != nullptr;
            })) {
            continue;
        }
        const auto differs = [](const Term& one, const Term& other) { return toString(one) != toString(other); };
        const auto first = std::ranges::mismatch(instantiations[0].templateArguments,
                                                 instantiations[1].templateArguments, std::not_fn(differs))
                               .in1;
        const auto index =
            std::min<std::size_t>(first - instantiations[0].templateArguments.begin(), parameters.size() - 1);
        m_interpreter.definitions().addDefault(
            parameters[index].name, first != instantiations[0].templateArguments.end() ? toString(*first) : "");
        m_interpreter.definitions().addDefault(name, fmt::format("1 of {}", instantiations.size()));
        m_listing.setWarning(*entered->second, {fmt::format("these are the names of {}, and the source also uses {}",
                                                            shortened(instantiations[0].description, 80),
                                                            shortened(instantiations[1].description, 80)),
                                                "choose another",
                                                definition->target.span,
                                                {{Setting::Kind::Definition, {parameters[index].name + "=…"}},
                                                 {Setting::Kind::Definition, {name + "=2"}}}});
    }
}

/// The last definition is entered first, since it may call or derive from those above it and so give them their
/// arguments. What they change outside themselves is undone, since the program does not run them.
void UninstantiatedCode::analyseAll() {
    // An environment should have the arguments that the program really passes, so `main` is entered first.
    const auto main =
        std::ranges::find_if(m_pending, [](const auto& one) { return one.second->target.text == "main"; });
    if (m_interpreter.keepsEnvironments() && main != m_pending.end()) {
        std::rotate(main, main + 1, m_pending.end());
    }
    m_interpreter.control().speculatively(std::nullopt, [&] {
        while (!m_pending.empty()) {
            const auto [term, statement] = m_pending.back();
            m_pending.pop_back();
            const auto isolated = m_warnings.isolate();
            if (Scope* const type = term.scope()) {
                analyseClass(*type, *statement);
            } else {
                analyse(*term.callable(), *statement);
            }
        }
    });
    warnOfOtherInstantiations();
}

void UninstantiatedCode::analyseLambdas(const Node& node, Scope& scope) {
    if (node.lambda) {
        const Term made =
            m_budget.withOwnLimit(node.span, [&] { return m_interpreter.lambda(node, m_heap.now(scope)); });
        if (made.callable() != nullptr) {
            m_interpreter.control().speculatively(std::nullopt, [&] { analyse(*made.callable(), *node.lambda); });
        }
    }
    std::ranges::for_each(node.children, [&](const Node& part) { analyseLambdas(part, scope); });
}

void UninstantiatedCode::analyse(const Callable& callable, const Statement& definition) {
    if (m_entered.contains(&definition)) {
        return;
    }
    const std::string& name = definition.target.text;
    Scope& scope = m_interpreter.functions().scopeFor(callable, definition, m_heap.now(m_heap.global()));
    scope.isListed = true;
    scope.isGeneric = scope.isGeneric || definition.signature->isTemplate;
    m_entered.emplace(&definition, &scope);
    const std::string outerLabel = scope.label;
    scope.label += labelOf(definition, *callable.overloads, m_source) +
                   (definition.target.language == Language::Python ? "." : "::");
    const auto depth = m_budget.deeper();
    CallFrame frame{.assertionsAreFatal = false};
    const auto current = m_interpreter.control().enter(frame);
    static_cast<void>(m_budget.withOwnLimit(definition.span, [&]() -> Term {
        // A definition that the source uses gets the arguments of its first instantiation that agrees with the user's
        // definitions.
        const std::vector<Instantiation>& instantiations = m_instantiations[&definition];
        const auto fitting = std::ranges::find_if(instantiations, &Instantiation::fitsDefinitions);
        const Instantiation first = instantiations.empty()
                                        ? Instantiation()
                                        : *(fitting != instantiations.end() ? fitting : instantiations.begin());
        if (definition.kind == StatementKind::Function) {
            frame.isTraced = instantiations.empty() ? liesInTracedCode(scope, m_library.words())
                                                    : first.arguments.caller == Caller::Traced;
            const StepBudget::Activation activation(m_budget, &definition);
            m_interpreter.functions().bindParameters(
                definition, {.templateArguments = {first.templateArguments}, .arguments = first.arguments}, scope,
                true);
            return m_interpreter.control().runBody(definition, scope, ControlFlow::Use::Uninstantiated);
        }
        m_interpreter.templates().bindTemplate(definition, first.templateArguments, {}, scope, true);
        if (definition.kind == StatementKind::Record) {
            scope.description = name + "<…>";
            m_interpreter.templates().defineMembers(definition, scope);
        }
        if (definition.kind == StatementKind::Declaration || isAmong(name, m_library.words().valueTemplates)) {
            Scope& own = m_heap.newScope(Scope::Kind::Block, &scope);
            own.isListed = true;
            own.label = outerLabel;
            const bool isAtom = definition.kind == StatementKind::Record;
            m_interpreter.list(definition, definition.target,
                               m_heap.bind(own, {}, isAtom ? std::optional<Term>(scope) : std::nullopt, &definition),
                               own);
        }
        return Term::none();
    }));
}

/// Enters the methods of a Python class, which share one object. Those that set up the object come first.
void UninstantiatedCode::analyseClass(Scope& type, const Statement& definition) {
    if (type.self == nullptr) {
        type.self = &m_heap.newScope(Scope::Kind::Object, nullptr);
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
    enterMethod("__init__", nullptr); // The constructor may be inherited from a base.
    for (const Statement* method : methods) {
        enterMethod(method->target.text, method);
    }
}

Scope* UninstantiatedCode::listedScopeOf(const Statement* definition) const {
    const auto found = m_entered.find(definition);
    return found != m_entered.end() ? found->second : nullptr;
}

} // namespace warplens
