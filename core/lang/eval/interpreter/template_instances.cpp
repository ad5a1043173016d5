// Instances of the source's templates: of structs, aliases and variables.

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"
#include "core/lang/library/printed_forms.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// What would stand in the `<>` of the type of `term`, if `name` is its template.
std::vector<Term> templateArgumentsOf(const Term& term, std::string_view name) {
    if (const Scope* instance = term.scope()) {
        return instance->description.starts_with(std::string(name) + "<") ? instance->arguments : std::vector<Term>();
    }
    if (const Integer* number = term.integer()) {
        return isAmong(name, "Int C") && number->isStatic() ? std::vector<Term>{asDynamic(term)} : std::vector<Term>();
    }
    if (const auto* tensor = term.get<Tensor>(); tensor != nullptr && name == "Tensor") {
        return {tensor->iterator, Term(tensor->layout).with(term.details())};
    }
    if (const auto* layout = term.get<ComposedLayout>(); layout != nullptr && name == "Layout" && !layout->swizzling) {
        return {Term(layout->layout.shape()).with(term.details()), Term(layout->layout.stride()).with(term.details())};
    }
    if (const auto* swizzle = term.get<Swizzle>(); swizzle != nullptr && name == "Swizzle") {
        return {Integer::dynamic(swizzle->bits()), Integer::dynamic(swizzle->base()),
                Integer::dynamic(swizzle->shift())};
    }
    return term.get<IntTuple>() != nullptr && isAmong(name, "Shape Stride Step Coord Tile tuple") ? itemsOf(term)
                                                                                                  : std::vector<Term>();
}

void deduceEach(std::span<const Node> patterns, std::span<const Term> terms, std::span<const Parameter> parameters,
                std::map<std::string_view, Term>& deduced) {
    for (std::size_t i = 0; i < patterns.size() && i <= terms.size(); ++i) {
        if (patterns[i].kind == NodeKind::Splat) {
            const auto rest = terms.subspan(i);
            deduce(patterns[i].children.front(), attempt({}, [&] { return Term::ofItems({rest.begin(), rest.end()}); }),
                   parameters, deduced);
        } else if (i < terms.size()) {
            deduce(patterns[i], terms[i], parameters, deduced);
        }
    }
}

/// The template that is no specialisation: its definition, or else a declaration. Null if the source has neither.
const Statement* primaryOf(const OverloadSet& overloads) {
    const Statement* primary = nullptr;
    for (const Statement* definition : overloads.definitions) {
        primary =
            !definition->target.hasAngles && (primary == nullptr || !definition->isAuxiliary) ? definition : primary;
    }
    return primary;
}

bool isMoreSpecial(const Statement& candidate, const Statement* chosen) {
    return candidate.target.hasAngles &&
           (chosen == nullptr || !chosen->target.hasAngles ||
            candidate.signature->templateParameters.size() < chosen->signature->templateParameters.size());
}

/// True if a `void_t` among the `patterns` has no `value` for another reason than a member that is not there.
bool isUndecided(std::span<const Node> patterns, std::size_t index, const Term& value) {
    return index < patterns.size() && patterns[index].text == "void_t" && value.failure() != nullptr &&
           !holds(value.failure()->diagnostic.message, "has no member");
}

/// Only where the words for the arguments say all that there is to them.
bool isCacheable(const Term& argument) {
    return !argument.qualifiers().areUncertain && !wrapsAround(argument.numberType()) && !argument.hasDetails() &&
           (argument.get<IntTuple>() != nullptr || argument.get<ElementType>() != nullptr ||
            argument.get<Symbol>() != nullptr);
}

} // namespace

std::string describe(const std::string& name, std::span<const Term> arguments) {
    std::vector<std::string> words;
    for (const Term& argument : arguments) {
        const Failure* const failure = argument.failure();
        const Qualifiers& qualifiers = argument.qualifiers();
        const auto* const pointer = argument.get<Iterator>();
        words.push_back(fmt::format(
            "{}{}{}{}{}", qualifiers.isConst ? "const " : "", qualifiers.isVolatile ? "volatile " : "",
            pointer != nullptr ? pointer->elementName : "",
            failure != nullptr && !failure->path.empty() ? failure->path : shortened(toString(argument), 2000),
            qualifiers.isReference ? "&" : ""));
    }
    return name + "<" + join(words, ", ") + ">";
}

void deduce(const Node& pattern, const Term& given, std::span<const Parameter> parameters,
            std::map<std::string_view, Term>& deduced) {
    // What the pattern spells out is not part of its parameter.
    Qualifiers left = given.qualifiers();
    left.isConst = left.isConst && !pattern.qualifiers.isConst;
    left.isVolatile = left.isVolatile && !pattern.qualifiers.isVolatile;
    left.isReference = left.isReference && !pattern.qualifiers.isReference;
    const Term term = given.with(left);
    if (pattern.kind == NodeKind::Pointer && term.get<Iterator>() != nullptr) {
        deduce(pattern.children.front(),
               attempt(pattern.span, [&] { return elementTypeOf(*term.get<Iterator>()); }).with(left), parameters,
               deduced);
    } else if (pattern.hasAngles) {
        const auto inAngles = std::span(pattern.children).subspan(pattern.kind == NodeKind::Member ? 1 : 0);
        deduceEach(inAngles, templateArgumentsOf(term, pattern.text), parameters, deduced);
    } else if (pattern.kind == NodeKind::Name && std::ranges::count(parameters, pattern.text, &Parameter::name) > 0) {
        deduced.emplace(pattern.text, term);
    }
}

std::vector<Term> Interpreter::bindTemplate(const Statement& owner, std::span<const Term> given, const Deduced& deduced,
                                            Scope& scope, bool isUninstantiated) {
    std::vector<Term> arguments;
    for (const Parameter& one : owner.signature->templateParameters) {
        const std::size_t at = std::min(arguments.size(), given.size());
        const auto found = deduced.find(one.name);
        if (one.isPack && isUninstantiated && at == given.size()) {
            bind(scope, one.name, parameter(one, owner, nullptr, scope, true));
            continue;
        }
        if (one.isPack) {
            arguments.insert(arguments.end(), given.begin() + static_cast<std::ptrdiff_t>(at), given.end());
            const auto rest = [&] {
                return Term::ofItems({given.begin() + static_cast<std::ptrdiff_t>(at), given.end()});
            };
            bind(scope, one.name, found != deduced.end() ? found->second : attempt(one.span, rest));
            continue;
        }
        const Term* const inferred = found != deduced.end() ? &found->second : nullptr;
        arguments.push_back(parameter(one, owner, at < given.size() ? &given[at] : inferred, scope, isUninstantiated));
        bind(scope, one.name, arguments.back(), &m_typeParameter);
    }
    return arguments;
}

/// Whether `arguments` match the specialisation, whose parameters are then bound in `scope`.
Term Interpreter::specialise(const Statement& candidate, std::span<const Term> arguments, Scope& scope) {
    const std::vector<Parameter>& parameters = candidate.signature->templateParameters;
    Deduced deduced;
    deduceEach(candidate.target.children, arguments, parameters, deduced);
    if (!std::ranges::all_of(parameters, [&](const Parameter& one) { return deduced.contains(one.name); })) {
        return failureAmong(arguments).value_or(Integer());
    }
    bindTemplate(candidate, {}, deduced, scope, false);
    const std::vector<Term> patterns = argumentsOf(candidate.target.children, now(scope)).terms;
    if (patterns.size() > arguments.size()) {
        return Integer();
    }
    for (std::size_t i = 0; i < patterns.size(); ++i) {
        const bool isFree =
            deduced.contains(candidate.target.children[std::min(i, candidate.target.children.size() - 1)].text);
        if (arguments[i].failure() != nullptr && !isFree && !isSameType(patterns[i], arguments[i]) &&
            patterns[i].failure() == nullptr) {
            return arguments[i];
        }
        if (isUndecided(candidate.target.children, i, patterns[i])) {
            return patterns[i];
        }
        // A static integer is a type, such as `Int<1>`, unless the dialect makes every integer static.
        const bool areNumbers =
            patterns[i].integer() != nullptr && arguments[i].integer() != nullptr &&
            (m_program.bareIsStatic || !patterns[i].integer()->isStatic() || !arguments[i].integer()->isStatic());
        const Term isSame = attempt(candidate.span, [&] {
            return areNumbers ? operate(Operator::Equal, patterns[i], arguments[i], Language::Cpp)
                              : truth(isSameType(patterns[i], arguments[i]), Language::Cpp);
        });
        const bool fitsAnyhow = isFree && arguments[i].failure() != nullptr;
        if (isSame.failure() != nullptr || (!isTrue(isSame) && !fitsAnyhow)) {
            return isSame;
        }
    }
    return Integer::fixed(1);
}

void Interpreter::defineMembers(const Statement& record, Scope& scope) {
    for (const Node& base : record.signature->bases) {
        const Term given = evaluateNow(base, scope);
        const bool isCircular = given.scope() != nullptr && given.scope()->derivesFrom(scope);
        const Term& term = scope.bases.emplace_back(
            isCircular ? Failure{{"a class cannot derive from itself", {}, base.span}} : given);
        if (term.scope() != nullptr && !scope.assertion) {
            scope.assertion = term.scope()->assertion;
        }
    }
    execute(record.body, scope);
}

Term Interpreter::instantiate(const Callable& callable, CallSite& site, Environment env) {
    const OverloadSet& overloads = *callable.overloads;
    const Statement* chosen = primaryOf(overloads);
    if (const auto analysed = m_entered.find(chosen); !site.hasAngles && analysed != m_entered.end()) {
        return *analysed->second;
    }
    const Entering entering(m_active, overloads.definitions.front());
    std::vector<Term> arguments = site.templateArguments.terms;
    Scope* scope = chosen != nullptr ? &scopeFor(callable, *chosen, env) : nullptr;
    if (chosen != nullptr) {
        const std::size_t given = arguments.size();
        arguments = bindTemplate(*chosen, site.templateArguments.terms, {}, *scope, !site.hasAngles);
        if (given > arguments.size()) {
            return Failure{{fmt::format("{} takes {}, but was given {}", overloads.name(),
                                        counted(std::ssize(arguments), "template argument"), given),
                            {},
                            site.nameSpan}};
        }
    }
    const std::string description = describe(overloads.name(), arguments);
    std::pair key(&overloads, description);
    for (const Term& argument : arguments) {
        key.second += nameOf(argument.numberType());
    }
    const bool isKept = std::ranges::all_of(arguments, isCacheable);
    if (const auto known = m_instances.find(key); isKept && m_notes.empty() && known != m_instances.end()) {
        return known->second;
    }
    for (const Statement* candidate : overloads.definitions) {
        if (isMoreSpecial(*candidate, chosen)) {
            Scope& inner = scopeFor(callable, *candidate, env);
            const Term isMatch = specialise(*candidate, arguments, inner);
            if (isMatch.failure() != nullptr) {
                return failureAmong({&isMatch, 1}).value_or(isMatch);
            }
            std::tie(chosen, scope) = isTrue(isMatch) ? std::pair(candidate, &inner) : std::pair(chosen, scope);
        }
    }
    if (chosen == nullptr || (chosen->isAuxiliary && chosen->kind == StatementKind::Record)) {
        return callLibrary(site).value_or(Failure{{"the source does not define " + description, {}, site.nameSpan}});
    }
    if (!failureAmong(arguments) && !chosen->target.hasAngles && site.hasAngles) {
        recordInstantiation(*chosen, *scope, {}, site.templateArguments.size());
    }
    if (chosen->kind == StatementKind::Declaration) {
        return coerced(evaluate(chosen->value, now(*scope)), chosen->type, now(*scope));
    }
    scope->description = description;
    scope->arguments = arguments;
    bind(*scope, chosen->target.text, callable);
    if (isKept && m_notes.empty()) {
        m_instances.emplace(key, *scope);
    }
    Frame frame{.assertionsAreFatal = false};
    const Scoped current(m_frame, &frame);
    defineMembers(*chosen, *scope);
    return *scope;
}

/// The atom that the source's own traits make of `term`: an operation, or those traits. Any other term is given back.
Term Interpreter::asAtom(const Term& term, bool isCopy, Span span) {
    const std::string name = isCopy ? "Copy_Traits" : "MMA_Traits";
    const auto traits = m_traits.find(name);
    Term instance = term;
    if (traits != m_traits.end() && (term.scope() == nullptr || !term.scope()->description.starts_with(name))) {
        CallSite site{.name = name, .nameSpan = span, .span = span, .context = &m_context, .hasAngles = true};
        site.templateArguments.add(term, span);
        instance = instantiate(traits->second, site, {&m_global});
    }
    if (instance.scope() == nullptr) {
        return term;
    }
    Node field{.kind = NodeKind::Member, .span = span, .children = {Node{.span = span}}, .isScoped = true};
    std::vector<Term> parts;
    for (const std::string_view member :
         split(isCopy ? "ThrID SrcLayout DstLayout RefLayout" : "ThrID Shape_MNK ALayout BLayout CLayout", " ")) {
        field.text = member;
        CallSite site{.name = member, .nameSpan = span, .span = span, .context = &m_context};
        parts.push_back(memberOfScope(*instance.scope(), field, site, {&m_global}));
    }
    return failureAmong(parts).value_or(attempt(span, [&]() -> Term {
        std::vector<Value> values;
        std::ranges::transform(parts, std::back_inserter(values), asValue);
        return isCopy ? Value(copyAtomOfTraits(toString(term), values)) : Value(mmaAtomOfTraits(values));
    }));
}

} // namespace warplens
