#include "core/lang/eval/interpreter/template_instances.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Returns true if a `void_t` among the `patterns` has no `value` for another reason than a member that is not there.
bool isUndecided(std::span<const Node> patterns, std::size_t index, const Term& value) {
    return index < patterns.size() && patterns[index].text == "void_t" && value.failure() != nullptr &&
           !holds(value.failure()->diagnostic.message, "has no member");
}

/// Returns true if the argument's text identifies it, so that an instance can be cached under that text.
bool isCacheable(const Term& argument) {
    return !argument.qualifiers().areUncertain && !wrapsAround(argument.numberType()) && !argument.hasDetails() &&
           (argument.get<IntTuple>() != nullptr || argument.get<ElementType>() != nullptr ||
            argument.get<Symbol>() != nullptr);
}

/// Stands as the statement of a template parameter's binding, which may name a type.
const Statement templateParameterDeclaration{.kind = StatementKind::Declaration, .namesType = true};

} // namespace

TemplateInstances::TemplateInstances(Interpreter& interpreter)
    : m_interpreter(interpreter), m_program(interpreter.program()), m_library(interpreter.library()),
      m_budget(interpreter.budget()), m_warnings(interpreter.warnings()), m_heap(interpreter.heap()) {}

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

std::vector<Term> TemplateInstances::templateArgumentsOf(const Term& term, std::string_view name) const {
    if (const Scope* instance = term.scope()) {
        return instance->description.starts_with(std::string(name) + "<") ? instance->arguments : std::vector<Term>();
    }
    return m_library.templateArgumentsOf(term, name);
}

void TemplateInstances::deduceEach(std::span<const Node> patterns, std::span<const Term> terms,
                                   std::span<const Parameter> parameters, Deduced& deduced) const {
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

void TemplateInstances::deduce(const Node& pattern, const Term& given, std::span<const Parameter> parameters,
                               Deduced& deduced) const {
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

std::vector<Term> TemplateInstances::bindTemplate(const Statement& owner, std::span<const Term> given,
                                                  const Deduced& deduced, Scope& scope, bool isUninstantiated) {
    std::vector<Term> arguments;
    for (const Parameter& one : owner.signature->templateParameters) {
        const std::size_t at = std::min(arguments.size(), given.size());
        const auto found = deduced.find(one.name);
        if (one.isPack && isUninstantiated && at == given.size()) {
            m_heap.bind(scope, one.name, m_interpreter.functions().parameter(one, owner, nullptr, scope, true));
            continue;
        }
        if (one.isPack) {
            arguments.insert(arguments.end(), given.begin() + static_cast<std::ptrdiff_t>(at), given.end());
            const auto rest = [&] {
                return Term::ofItems({given.begin() + static_cast<std::ptrdiff_t>(at), given.end()});
            };
            m_heap.bind(scope, one.name, found != deduced.end() ? found->second : attempt(one.span, rest));
            continue;
        }
        const Term* const inferred = found != deduced.end() ? &found->second : nullptr;
        arguments.push_back(m_interpreter.functions().parameter(one, owner, at < given.size() ? &given[at] : inferred,
                                                                scope, isUninstantiated));
        m_heap.bind(scope, one.name, arguments.back(), &templateParameterDeclaration);
    }
    return arguments;
}

/// Returns the arguments that `candidate` is for. Where it writes fewer than `count`, the primary's defaults follow.
std::vector<Term> TemplateInstances::patternsOf(const Statement& candidate, std::size_t count, Scope& scope) {
    std::vector<Term> patterns = m_interpreter.argumentsOf(candidate.target.children, m_heap.now(scope)).terms;
    const Statement* const primary = scope.overloads->primary;
    if (patterns.size() >= count || primary == nullptr || candidate.kind == StatementKind::Function) {
        return patterns;
    }
    Scope& own = m_heap.newScope(Scope::Kind::Block, scope.parent);
    own.parentTime = scope.parentTime;
    own.overloads = scope.overloads;
    return bindTemplate(*primary, patterns, {}, own, false);
}

std::vector<const Statement*> TemplateInstances::candidatesFor(const OverloadSet& overloads,
                                                               std::span<const Term> arguments) {
    return overloads.definitions.size() == 1 ? overloads.definitions
                                             : m_indices[&overloads].candidates(overloads, arguments, m_interpreter);
}

TemplateInstances::Match TemplateInstances::bestSpecialisation(const Callable& callable,
                                                               std::span<const Term> arguments, const CallSite& site,
                                                               Environment env) {
    std::vector<const Statement*> matches;
    std::vector<Scope*> scopes;
    for (const Statement* candidate : candidatesFor(*callable.overloads, arguments)) {
        if (!candidate->target.hasAngles) {
            continue;
        }
        Scope& scope = m_interpreter.functions().scopeFor(callable, *candidate, env);
        const Term isMatch = specialise(*candidate, arguments, scope);
        if (isMatch.failure() != nullptr) {
            return {.failure = failureAmong({&isMatch, 1})};
        }
        if (!isTrue(isMatch)) {
            continue;
        }
        if (candidate->signature->templateParameters.empty() && !candidate->isAuxiliary) {
            return {candidate, &scope};
        }
        matches.push_back(candidate);
        scopes.push_back(&scope);
    }
    if (matches.empty()) {
        return {};
    }
    const auto best = std::ranges::find(matches, mostSpecialised(matches));
    if (best == matches.end()) {
        const std::string wanted = shortened(describe(callable.overloads->name(), arguments), 200);
        return {.failure =
                    Term(Failure{{"it is not clear which specialisation " + wanted + " is", {}, site.nameSpan}})};
    }
    return {*best, scopes[static_cast<std::size_t>(best - matches.begin())]};
}

Term TemplateInstances::specialise(const Statement& candidate, std::span<const Term> arguments, Scope& scope) {
    const std::vector<Parameter>& parameters = candidate.signature->templateParameters;
    Deduced deduced;
    deduceEach(candidate.target.children, arguments, parameters, deduced);
    if (!std::ranges::all_of(parameters, [&](const Parameter& one) { return deduced.contains(one.name); })) {
        return failureAmong(arguments).value_or(Integer());
    }
    bindTemplate(candidate, {}, deduced, scope, false);
    const std::vector<Term> patterns = patternsOf(candidate, arguments.size(), scope);
    const bool mayLackDefaults = candidate.kind == StatementKind::Function || scope.overloads->primary == nullptr;
    if (patterns.size() > arguments.size() || (patterns.size() < arguments.size() && !mayLackDefaults)) {
        return Integer();
    }
    const std::vector<Node>& written = candidate.target.children;
    for (std::size_t i = 0; i < patterns.size(); ++i) {
        const bool isFree = i < written.size() && deduced.contains(written[i].text);
        if (arguments[i].failure() != nullptr && !isFree && !isSameType(patterns[i], arguments[i]) &&
            patterns[i].failure() == nullptr) {
            return arguments[i];
        }
        if (isUndecided(written, i, patterns[i])) {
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

void TemplateInstances::defineMembers(const Statement& record, Scope& scope) {
    scope.definition = &record;
    for (const Node& base : record.signature->bases) {
        const Term given = m_interpreter.evaluateNow(base, scope);
        const bool isCircular = given.scope() != nullptr && given.scope()->derivesFrom(scope);
        const Term& term = scope.bases.emplace_back(
            isCircular ? Failure{{"a class cannot derive from itself", {}, base.span}} : given);
        if (term.scope() != nullptr && !scope.assertion) {
            scope.assertion = term.scope()->assertion;
        }
    }
    m_interpreter.execute(record.body, scope);
}

Term TemplateInstances::instantiate(const Callable& callable, CallSite& site, Environment env) {
    const OverloadSet& overloads = *callable.overloads;
    const Statement* chosen = overloads.primary;
    if (Scope* const analysed = site.hasAngles ? nullptr : m_interpreter.uninstantiated().listedScopeOf(chosen)) {
        return *analysed;
    }
    const StepBudget::Activation activation(m_budget, overloads.definitions.front());
    std::vector<Term> arguments = site.templateArguments.terms;
    Scope* scope = chosen != nullptr ? &m_interpreter.functions().scopeFor(callable, *chosen, env) : nullptr;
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
    if (const auto known = m_instances.find(key);
        isKept && m_warnings.current().empty() && known != m_instances.end()) {
        return known->second;
    }
    const Match special = bestSpecialisation(callable, arguments, site, env);
    if (special.failure) {
        return *special.failure;
    }
    if (special.definition != nullptr) {
        chosen = special.definition;
        scope = special.scope;
    }
    if (chosen == nullptr || (chosen->isAuxiliary && chosen->kind == StatementKind::Record)) {
        return m_library.call(site).value_or(Failure{{"the source does not define " + description, {}, site.nameSpan}});
    }
    if (std::ranges::all_of(arguments, isKnownToCompiler) && !chosen->target.hasAngles && site.hasAngles) {
        m_interpreter.uninstantiated().recordInstantiation(*chosen, *scope, {}, site.templateArguments.size());
    }
    if (chosen->kind == StatementKind::Declaration) {
        return m_interpreter.coerced(m_interpreter.evaluate(chosen->value, m_heap.now(*scope)), chosen->type,
                                     m_heap.now(*scope));
    }
    scope->description = description;
    scope->arguments = arguments;
    m_heap.bind(*scope, chosen->target.text, callable);
    if (isKept && m_warnings.current().empty()) {
        m_instances.emplace(key, *scope);
    }
    CallFrame frame{.assertionsAreFatal = false};
    const auto current = m_interpreter.control().enter(frame);
    defineMembers(*chosen, *scope);
    return *scope;
}

} // namespace warplens
