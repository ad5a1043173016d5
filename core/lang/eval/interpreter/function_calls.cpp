#include "core/lang/eval/interpreter/function_calls.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/containers.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"
#include "core/lang/syntax/cpp_lookahead.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace warplens {
namespace {

/// Returns the `enable_if`s among the template parameters.
std::vector<const Node*> conditionsOf(const Signature& signature) {
    std::vector<const Node*> conditions;
    for (const Parameter& parameter : signature.templateParameters) {
        for (const Node* part : {&parameter.type, &parameter.fallback}) {
            const Node& root = part->kind == NodeKind::Pointer ? part->children.front() : *part;
            if (holds(pathOf(root), "enable_if")) {
                conditions.push_back(&root);
            }
        }
    }
    return conditions;
}

/// Ranks an argument for a parameter of arithmetic type. One that needs no conversion ranks above a match of a template
/// parameter, and any other below.
int closenessToNumber(const Term& argument, const ElementType& type) {
    if (argument.failure() != nullptr) {
        return 0;
    }
    const bool isOfUnknownType =
        argument.real() == nullptr && argument.numberType() == NumberType::Unspecified && type.one == 1;
    return arithmeticTypeOf(argument) == type || (isOfUnknownType && !argument.integer()->isStatic()) ? 1 : -1;
}

bool mayBeNumber(const Term& argument) {
    return argument.integer() != nullptr || argument.real() != nullptr || argument.failure() != nullptr;
}

/// Returns the argument for each parameter, where the call has one. Returns nothing if it has one too many.
std::optional<std::vector<std::optional<Term>>> matched(std::span<const Parameter> parameters,
                                                        const ArgumentList& arguments) {
    std::vector<std::optional<Term>> given(parameters.size());
    const auto pack =
        static_cast<std::size_t>(std::ranges::find(parameters, true, &Parameter::isPack) - parameters.begin());
    const bool takesKeywords = !parameters.empty() && parameters.back().takesKeywords;
    std::vector<Term> rest;
    std::vector<Term> entries;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string_view keyword = arguments.keywords[i];
        const auto named =
            static_cast<std::size_t>(std::ranges::find(parameters, keyword, &Parameter::name) - parameters.begin());
        if (!keyword.empty()) {
            if (named < given.size()) {
                given[named] = arguments.terms[i];
            } else {
                entries.insert(entries.end(), {Term::ofText(std::string(keyword)), arguments.terms[i]});
            }
        } else if (i < pack && !parameters[i].takesKeywords) {
            given[i] = arguments.terms[i];
        } else if (pack < given.size()) {
            rest.push_back(arguments.terms[i]);
        } else {
            return std::nullopt;
        }
    }
    if (pack < given.size()) {
        given[pack] = attempt({}, [&] { return Term::ofItems(std::move(rest)); });
    }
    if (takesKeywords) {
        given.back() = attempt({}, [&] { return dictionaryOf(entries); });
    }
    return given;
}

/// Returns the overloads that take as many arguments.
std::vector<const Statement*> candidatesOf(const OverloadSet& overloads, std::span<const Statement* const> definitions,
                                           const ArgumentList& arguments) {
    std::vector<const Statement*> candidates;
    std::ranges::copy_if(definitions, std::back_inserter(candidates), [&](const Statement* function) {
        const std::vector<Parameter>& parameters = function->signature->parameters;
        const auto required = std::ranges::count_if(parameters, [](const Parameter& one) {
            return one.fallback.isAbsent() && !one.isPack && !one.takesKeywords;
        });
        return !function->isAuxiliary && matched(parameters, arguments) &&
               (overloads.definitions.size() == 1 || std::ssize(arguments.terms) >= required);
    });
    return candidates;
}

/// Returns true if `argument` certainly has another type than `type`, whatever their qualifiers.
bool areKnownToDiffer(const Term& type, const Term& argument) {
    const Term isSame = attempt(
        {}, [&] { return truth(isSameType(type.with(Qualifiers()), argument.with(Qualifiers())), Language::Cpp); });
    return isSame.failure() == nullptr && !isTrue(isSame);
}

/// Returns true if the choice among `overloads` may depend on the type of a number that has no value.
bool turnsOnMissingNumber(std::span<const Statement* const> overloads, const CallSite& site) {
    for (std::size_t i = 0; overloads.size() > 1 && i < site.arguments.size(); ++i) {
        std::set<std::string_view> types;
        for (const Statement* overload : overloads) {
            const std::vector<Parameter>& parameters = overload->signature->parameters;
            types.insert(i < parameters.size() ? std::string_view(parameters[i].type.text) : "");
        }
        const auto isArithmetic = [](std::string_view type) {
            return type.ends_with("_t") || isAmong(type.substr(0, type.find(' ')), typeWords);
        };
        if (site[i].failure() != nullptr && types.size() > 1 && std::ranges::any_of(types, isArithmetic)) {
            return true;
        }
    }
    return false;
}

/// Returns true if a call that runs in program order may be the one whose names are listed.
bool listsNames(const Statement& function, const OverloadSet& overloads, const CallSite& site, Environment caller) {
    // All of Python runs in order, so any call will do, even one from a module or from a function's second run.
    const bool isCalledInOrder =
        site.language == Language::Python ||
        (caller.scope->isListed && (function.type.text == "void" || !returnsValue(function.body)));
    return isCalledInOrder && overloads.env.scope->isListed && !isIncluded(function.span);
}

Term markedIfPack(const Term& lacking, const Parameter& parameter) {
    Failure marked = *lacking.failure();
    marked.isOpenPack = parameter.isPack || parameter.takesKeywords;
    return marked;
}

/// Returns the argument for each parameter. Packs that an open list gives nothing stay open.
std::vector<std::optional<Term>> argumentsFor(std::span<const Parameter> parameters, const ArgumentList& arguments,
                                              bool isUninstantiated) {
    auto given = (isUninstantiated && arguments.size() == 0 ? std::nullopt : matched(parameters, arguments))
                     .value_or(std::vector<std::optional<Term>>(parameters.size()));
    for (std::size_t i = 0; arguments.isOpen && i < parameters.size(); ++i) {
        const std::optional<Term>& term = given[i];
        if ((parameters[i].isPack || parameters[i].takesKeywords) && term && term->failure() == nullptr &&
            !isTrue(*term)) {
            given[i].reset();
        }
    }
    return given;
}

void noteCaller(ArgumentList& arguments, const CallFrame& frame) {
    if (arguments.caller == Caller::None) {
        arguments.caller = frame.isTraced ? Caller::Traced : Caller::Host;
    }
}

const char* memberSeparatorOf(Language language) {
    return language == Language::Python ? "." : "::";
}

} // namespace

FunctionCalls::FunctionCalls(Interpreter& interpreter)
    : m_interpreter(interpreter), m_source(interpreter.source()), m_library(interpreter.library()),
      m_budget(interpreter.budget()), m_heap(interpreter.heap()) {}

Scope& FunctionCalls::scopeFor(const Callable& callable, const Statement& definition, Environment caller) {
    const OverloadSet& overloads = *callable.overloads;
    Scope& scope = m_heap.newScope(
        definition.kind == StatementKind::Record ? Scope::Kind::Struct : Scope::Kind::Function, overloads.env.scope);
    scope.parentTime = overloads.env.time;
    scope.overloads = &overloads;
    // A call that is evaluated lazily reads the outer variables as they were at its place in the program.
    Time called = caller.time;
    for (const Scope* inner = caller.scope; inner != nullptr && inner != overloads.env.scope; inner = inner->parent) {
        called = std::min(called, inner->valueTime.value_or(endOfTime));
    }
    if (overloads.copiesVariables || called < caller.time || !m_heap.isWritable(*overloads.env.scope)) {
        scope.valueTime = overloads.copiesVariables ? overloads.env.time : called;
    }
    scope.description = definition.target.text;
    scope.self = callable.self;
    return scope;
}

OverloadSet& FunctionCalls::newOverloadSet(const Statement& definition, Environment env) {
    const bool isPython = definition.target.language == Language::Python;
    OverloadSet& overloads = m_heap.add(OverloadSet{.env = {env.scope, isPython ? endOfTime : env.time}});
    for (const Parameter& one : isPython ? std::span(definition.signature->parameters) : std::span<const Parameter>()) {
        if (!one.fallback.isAbsent()) {
            overloads.defaults.emplace_back(
                &one, attempt(one.span, [&] { return m_interpreter.evaluate(one.fallback, env); }));
        }
    }
    return overloads;
}

Term FunctionCalls::parameter(const Parameter& parameter, const Statement& owner, const Term* given, Scope& scope,
                              bool isUninstantiated) {
    const bool hasDefault = !parameter.fallback.isAbsent();
    if (std::optional<Term> value = isUninstantiated || (given == nullptr && !hasDefault)
                                        ? m_interpreter.definitions().supplied(parameter.name)
                                        : std::nullopt) {
        return m_interpreter.coerced(*value, parameter.type, m_heap.now(scope));
    }
    const bool isUsable = given != nullptr && (given->failure() == nullptr || !scope.isListed ||
                                               !given->failure()->missing.empty() || isKnownToCompiler(*given));
    if (!isUsable && (given != nullptr || !hasDefault) && (parameter.type.kind != NodeKind::Pointer)) {
        if (const std::optional<Span> condition = m_interpreter.uninstantiated().conditionThatDiscards(owner);
            condition && isUninstantiated) {
            return Failure{{fmt::format("{} is called only in a branch that is not compiled", owner.target.text),
                            "change what this condition depends on, or give the function's parameters values",
                            condition}};
        }
        const bool isOfTemplate =
            owner.signature->isTemplate && &parameter >= owner.signature->templateParameters.data() &&
            &parameter < owner.signature->templateParameters.data() + owner.signature->templateParameters.size();
        const Term lacking = m_interpreter.definitions().missing(parameter.name, parameter.span,
                                                                 fmt::format("the {}parameter '{}' of {} has no value",
                                                                             isOfTemplate ? "template " : "",
                                                                             parameter.name, owner.target.text));
        return lacking.failure() != nullptr
                   ? m_interpreter.coerced(markedIfPack(lacking, parameter), parameter.type, m_heap.now(scope))
                   : lacking;
    }
    const auto fallback = [&] {
        const auto found =
            std::ranges::find(scope.overloads->defaults, &parameter, &std::pair<const Parameter*, Term>::first);
        return found != scope.overloads->defaults.end() ? found->second
                                                        : m_interpreter.evaluate(parameter.fallback, m_heap.now(scope));
    };
    Term value = m_interpreter.coerced(given != nullptr ? m_heap.allocated(*given) : fallback(), parameter.type,
                                       m_heap.now(scope));
    if (isUninstantiated && !parameter.name.empty() && parameter.type.kind != NodeKind::Pointer &&
        value.scope() == nullptr && value.callable() == nullptr) {
        const Span span = parameter.fallback.span;
        m_interpreter.definitions().addDefault(parameter.name,
                                               given != nullptr || span.end > m_source.size()
                                                   ? toString(value)
                                                   : std::string(m_source.substr(span.begin, span.end - span.begin)));
    }
    return value;
}

void FunctionCalls::bindParameters(const Statement& function, const CallSite& site, Scope& scope,
                                   bool isUninstantiated) {
    const std::vector<Parameter>& parameters = function.signature->parameters;
    const std::vector<std::optional<Term>> given = argumentsFor(parameters, site.arguments, isUninstantiated);
    Deduced deduced;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (const std::optional<Term>& term = given[i]) {
            m_interpreter.templates().deduce(
                parameters[i].type, term->with(Qualifiers{.areUncertain = parameters[i].qualifiers.areUncertain}),
                function.signature->templateParameters, deduced);
        }
    }
    if (!function.target.hasAngles) {
        m_interpreter.templates().bindTemplate(function, site.templateArguments.terms, deduced, scope,
                                               isUninstantiated);
    }
    for (const Node& owner : function.signature->bases) {
        scope.bases.push_back(m_interpreter.evaluate(owner, m_heap.now(scope)));
    }
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const std::optional<Term>& term = given[i];
        const bool isSelf = i == 0 && scope.self != nullptr && !(parameters[i].isPack && term);
        const bool isOpen = isUninstantiated || (site.arguments.isOpen && !term);
        const Term* const argument = term ? &*term : nullptr;
        Term value = isSelf ? *scope.self : parameter(parameters[i], function, argument, scope, isOpen);
        // A parameter of a static type, such as `Shape<_8,_4> shape`, has only one possible value.
        if (value.failure() != nullptr && !term && !parameters[i].type.isAbsent()) {
            const Term type = m_interpreter.evaluate(parameters[i].type, m_heap.now(scope));
            value = valueOfType(type).value_or(type.scope() != nullptr ? converted(value, type) : value);
        }
        value = m_interpreter.asRunTimeVariable(value, parameters[i].name, parameters[i].type, m_heap.now(scope));
        if (!isSelf && function.target.language == Language::Python) {
            value = m_library.received(value, parameters[i], function, site.arguments, m_interpreter);
        }
        m_heap.bind(scope, parameters[i].name, std::move(value)).qualifiers = parameters[i].qualifiers;
    }
}

/// Returns how closely the arguments, which are bound in `scope`, match the function's types. Returns nothing if they
/// do not match.
std::optional<int> FunctionCalls::rankOverload(const Statement& function, const CallSite& site, Scope& scope) {
    const Signature& signature = *function.signature;
    int closeness = 0;
    if (function.target.hasAngles) {
        const Term isMatch = m_interpreter.templates().specialise(function, site.templateArguments.terms, scope);
        if (isMatch.failure() != nullptr || !isTrue(isMatch)) {
            return std::nullopt;
        }
        closeness = 100;
    }
    const auto fails = [&](const Node* condition) {
        return m_interpreter.evaluate(*condition, m_heap.now(scope)).failure() != nullptr;
    };
    if (std::ranges::any_of(conditionsOf(signature), fails)) {
        return std::nullopt;
    }
    for (std::size_t i = 0; i < std::min(signature.parameters.size(), site.arguments.size()); ++i) {
        const Node& written = signature.parameters[i].type;
        const bool isAnyType = std::ranges::count(signature.templateParameters, written.text, &Parameter::name) > 0 ||
                               written.text == "auto";
        const Term type = isAnyType ? Term(Failure()) : m_interpreter.evaluate(written, m_heap.now(scope));
        if (type.get<ElementType>() != nullptr) {
            if (!mayBeNumber(site[i])) {
                return std::nullopt;
            }
            closeness += closenessToNumber(site[i], *type.get<ElementType>());
        } else if (type.scope() != nullptr && type.scope()->kind == Scope::Kind::Namespace &&
                   site[i].integer() != nullptr) {
            ++closeness; // An enumerator is held as its number, so it fits an `int` as well.
        } else if (type.failure() == nullptr) {
            if (areKnownToDiffer(type, site[i])) {
                return std::nullopt;
            }
            // A type that is spelt out is more specialised than one that was deduced.
            closeness += 2 + static_cast<int>(!mentionsAny(written, signature.templateParameters));
        } else if (!isAnyType && written.hasAngles && type.failure()->cause == Failure::Cause::Missing &&
                   !type.failure()->missing.empty()) {
            return std::nullopt; // Its template parameters could not be deduced.
        }
    }
    return closeness;
}

std::optional<Term> FunctionCalls::obstacleToRecursion(const OverloadSet& overloads,
                                                       std::span<const Statement* const> candidates,
                                                       const CallSite& site) const {
    const std::optional<Term>& doubt = m_interpreter.control().frame().doubt;
    if (doubt && doubt->failure() != nullptr && !candidates.empty() && m_budget.activationsOf(candidates.front()) > 0) {
        return doubt; // Whether this recursion ends is not known.
    }
    // The arguments that would end the recursion may have no value.
    return m_budget.activationsOf(overloads.definitions.front()) > 1 ? failureAmong(site.arguments.terms)
                                                                     : std::nullopt;
}

Term FunctionCalls::call(const Callable& callable, CallSite& site, Environment env) {
    const OverloadSet& overloads = *callable.overloads;
    ++m_calls;
    noteCaller(site.arguments, m_interpreter.control().frame());
    if (callable.self != nullptr) {
        site.arguments.addFirst(*callable.self, site.nameSpan);
    }
    const std::vector<const Statement*> candidates = candidatesOf(
        overloads, m_interpreter.templates().candidatesFor(overloads, site.templateArguments.terms), site.arguments);
    if (const std::optional<Term> failure = obstacleToRecursion(overloads, candidates, site)) {
        return *failure;
    }
    const Statement* best = nullptr;
    Scope* bestScope = nullptr;
    std::optional<int> closest;
    bool isTied = false;
    std::vector<const Statement*> viable;
    const StepBudget::Activation activation(m_budget, overloads.definitions.front());
    const auto mayBeListed = [&](const Statement& function) {
        return m_heap.isEager() && listsNames(function, overloads, site, env);
    };
    for (const Statement* function : candidates) {
        Scope& scope = scopeFor(callable, *function, env);
        scope.isListed = mayBeListed(*function) && m_interpreter.uninstantiated().listedScopeOf(function) == nullptr;
        bindParameters(*function, site, scope, false);
        const std::optional<int> closeness = candidates.size() == 1 && (!function->target.hasAngles || !site.hasAngles)
                                                 ? 0
                                                 : rankOverload(*function, site, scope);
        isTied = closeness == closest || (isTied && closeness < closest);
        if (closeness) {
            viable.push_back(function);
        }
        if (closeness > closest) {
            std::tie(best, bestScope, closest) = std::tuple(function, &scope, closeness);
        }
    }
    // The source may add overloads to one of CuTe's functions.
    if (const std::optional<Term> ofLibrary = best == nullptr ? m_library.call(site) : std::nullopt) {
        return *ofLibrary;
    }
    if (best == nullptr || isTied || turnsOnMissingNumber(viable, site)) {
        const std::string why = best != nullptr ? "it is not clear which overload of {} this calls"
                                                : "the source has no definition of {} that takes these arguments";
        const Term failure = failureAmong(site.arguments.terms)
                                 .value_or(Failure{{fmt::format(fmt::runtime(why), overloads.name()), {}, site.span}});
        return m_interpreter.questions().ofCall(overloads, site, failure);
    }
    if (mayBeListed(*best) && !m_interpreter.uninstantiated().recordInstantiation(*best, *bestScope, site.arguments,
                                                                                  site.templateArguments.size())) {
        bestScope->isListed = false;
    }
    if (bestScope->isListed) {
        m_interpreter.uninstantiated().markListed(*best, *bestScope);
        bestScope->label += best->target.text + memberSeparatorOf(site.language);
    }
    const auto run = [&] { return m_interpreter.control().runBody(*best, *bestScope, ControlFlow::Use::Call); };
    return overloads.cache != nullptr ? m_interpreter.python().callCached(overloads, site, run) : run();
}

Term FunctionCalls::partial(PartialCall call) {
    Scope& object = m_heap.newScope(Scope::Kind::Object, nullptr);
    object.description = "a function with some of its arguments";
    object.partial = std::make_shared<const PartialCall>(std::move(call));
    return object;
}

Term FunctionCalls::callPartial(const PartialCall& partial, CallSite& site, Environment env) {
    ArgumentList all{.caller = site.arguments.caller};
    for (const bool takesKeywords : {false, true}) {
        for (const ArgumentList* list : {&partial.arguments, &std::as_const(site.arguments)}) {
            for (std::size_t i = 0; i < list->size(); ++i) {
                const std::string_view keyword = list->keywords[i];
                const bool isReplaced = takesKeywords && list == &partial.arguments &&
                                        std::ranges::count(site.arguments.keywords, keyword) > 0;
                if (keyword.empty() != takesKeywords && !isReplaced) {
                    all.add(list->terms[i], list->spans[i], keyword);
                }
            }
        }
    }
    site.arguments = std::move(all);
    site.templateArguments = partial.templateArguments;
    site.hasAngles = site.templateArguments.size() > 0;
    const auto depth = m_budget.deeper();
    m_budget.step(site.span);
    return m_interpreter.names().applied(partial.function, false, site, env);
}

Term FunctionCalls::construct(Scope& type, CallSite& site, Environment env) {
    if (type.kind == Scope::Kind::Class) {
        ++m_calls;
        return m_interpreter.python().makeObject(type, site, env);
    }
    if (type.partial) {
        return callPartial(*type.partial, site, env);
    }
    const bool isPython = site.language == Language::Python;
    if (OverloadSet* const overloads = methodOf(type, isPython ? "__call__" : "operator()");
        overloads != nullptr && (isPython || site.arguments.size() > 0)) {
        return call({overloads, isPython ? &type : nullptr}, site, env);
    }
    if (type.kind == Scope::Kind::Namespace && site.arguments.size() == 1) {
        return site[0]; // This is a cast to an enumeration.
    }
    return m_interpreter.objects().construct(type, site, env);
}

} // namespace warplens
