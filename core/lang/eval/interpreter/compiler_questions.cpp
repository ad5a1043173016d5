#include "core/lang/eval/interpreter/compiler_questions.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxQuestions = 512;
constexpr std::size_t maxSpellingLength = 8192;

Term spelt(const Term& failure, std::string spelling) {
    if (failure.failure()->spelling == spelling) {
        return failure;
    }
    Failure copy = *failure.failure();
    copy.spelling = std::move(spelling);
    return Term(std::move(copy)).with(failure.details()).with(failure.qualifiers());
}

/// A failed assertion is an answer already.
bool isOpenToQuestion(const Term& term) {
    return term.failure() != nullptr && term.failure()->cause != Failure::Cause::Assertion;
}

bool isPlainPath(const Node& node) {
    return !node.hasAngles && (node.kind == NodeKind::Name ||
                               (node.kind == NodeKind::Member && node.isScoped && isPlainPath(node.children.front())));
}

/// Returns true for `Gemm<…>`, but not for `TagToStrideA_t<…>`. An unknown class has no value even if it is spelt out.
bool namesClass(const Node& type) {
    return type.hasAngles && !type.text.ends_with("_t");
}

} // namespace

bool isKnownToCompiler(const Term& term) {
    return !failureAmong({&term, 1}) || (term.failure() != nullptr && !term.failure()->spelling.empty());
}

CompilerQuestions::CompilerQuestions(Interpreter& interpreter)
    : m_interpreter(interpreter), m_program(interpreter.program()) {
    for (const OptionText& answer : m_program.answers) {
        m_answers.emplace(answer.name, Binding{answer.name});
    }
}

Term CompilerQuestions::ask(const CompilerQuestion& question, const Term& failure, Span span) {
    const auto found = m_answers.find(question.spelling);
    if (found == m_answers.end()) {
        if (m_open.size() < maxQuestions) {
            m_open.insert(question);
        }
        return spelt(failure, question.spelling);
    }
    Binding& answer = found->second;
    if (!answer.term && !answer.isBeingForced) {
        const Scoped busy(answer.isBeingForced, true);
        const auto isolated = m_interpreter.warnings().isolate();
        answer.term =
            m_interpreter.definitions().valueOf(*std::ranges::find(m_program.answers, answer.name, &OptionText::name));
    }
    // The type of an expression says nothing of its value if that is a number.
    if (!answer.term || failureAmong({&*answer.term, 1}) ||
        (question.kind == CompilerQuestion::Kind::Expression && !valueOfType(*answer.term))) {
        return spelt(failure, question.spelling);
    }
    m_interpreter.warnings().add(compilerAnswerNote(question.spelling, span));
    return *answer.term;
}

Term CompilerQuestions::ofBinding(const Binding& binding, const Term& term) {
    if (!m_program.asksCompiler || !isOpenToQuestion(term)) {
        return term;
    }
    const Statement* const declaration = binding.statement;
    const Scope& scope = *binding.env.scope;
    const bool isType = declaration != nullptr && declaration->namesType;
    const bool isStruct = scope.kind == Scope::Kind::Struct;
    const bool isConstant = declaration != nullptr && declaration->qualifiers.isConst &&
                            (declaration->isStatic || !isStruct) && !declaration->value.isAbsent();
    const bool isDeclared = (isType || isConstant) && declaration->target.text == binding.name &&
                            !declaration->signature && !binding.name.empty();
    const std::string owner = isDeclared ? spellingOf(scope) : "";
    if (!isDeclared || (owner.empty() && scope.kind != Scope::Kind::Global)) {
        return isType ? term : spelt(term, "");
    }
    std::string spelling = fmt::format("{}::{}", owner, binding.name);
    if (isType && namesClass(declaration->value)) {
        return spelt(term, std::move(spelling));
    }
    using enum CompilerQuestion::Kind;
    const CompilerQuestion::Kind kind = isType ? Type : Constant;
    return ask({std::move(spelling), isStruct ? Member : kind}, term, declaration->target.span);
}

Term CompilerQuestions::ofMember(const Term& owner, const Node& node, const Term& term, CallSite& site,
                                 Environment env) {
    if (!m_program.asksCompiler || !isOpenToQuestion(term)) {
        return term;
    }
    const Scope* const scope = owner.scope();
    if (scope != nullptr && scope->member(node.text) != nullptr) {
        return term; // Its binding has been asked for.
    }
    // An undeclared name may be a namespace, which has no members to ask for. It can still be a template's argument.
    if (const Failure* unknown = term.failure();
        isPlainPath(node) && unknown->isModule && unknown->path == pathOf(node) &&
        m_interpreter.library().hasNamespace(rootOf(node).text, node.language)) {
        return spelt(term, unknown->path);
    }
    std::string spelling = owner.failure() != nullptr ? owner.failure()->spelling : "";
    spelling = scope != nullptr && scope->kind == Scope::Kind::Struct ? spellingOf(*scope) : spelling;
    if (spelling.empty() || !node.isScoped || node.hasAngles) {
        return spelt(term, "");
    }
    const Term answer = ask({spelling + "::" + node.text, CompilerQuestion::Kind::Member}, term, node.span);
    return answer.failure() != nullptr ? answer : m_interpreter.names().applied(answer, true, site, env);
}

Term CompilerQuestions::ofCall(const OverloadSet& overloads, const CallSite& site, const Term& failure) {
    const Scope& home = *overloads.env.scope;
    if (!m_program.asksCompiler || site.hasAngles || failureAmong(site.arguments.terms)) {
        return failure;
    }
    std::vector<std::string> arguments;
    for (const Term& argument : site.arguments.terms) {
        const bool isNumber = argument.integer() != nullptr && !argument.integer()->isStatic();
        const std::string type = isNumber ? "" : spellingOfValue(argument);
        arguments.push_back(type.empty() ? "" : type + "{}");
    }
    const std::string owner = spellingOf(home);
    if ((owner.empty() && home.kind != Scope::Kind::Global) || std::ranges::count(arguments, "") > 0) {
        return failure;
    }
    return ask(
        {fmt::format("{}::{}({})", owner, overloads.name(), join(arguments, ", ")), CompilerQuestion::Kind::Expression},
        failure, site.span);
}

Term CompilerQuestions::ofExpression(const Node& node, const Term& term) {
    const bool isReference = (node.kind == NodeKind::Name || node.kind == NodeKind::Member) && !node.hasAngles;
    return term.failure() == nullptr || isReference ? term : spelt(term, "");
}

Term CompilerQuestions::ofDefinition(const OptionText& definition, const Term& term) const {
    return m_program.asksCompiler && isOpenToQuestion(term)
               ? spelt(term, std::string(trimmed(definition.text.substr(definition.text.find('=') + 1))))
               : term;
}

bool CompilerQuestions::isBuilt(const ListingEntry& entry) const {
    const Statement& alias = *entry.statement;
    return alias.namesType && alias.value.kind == NodeKind::Member && entry.name == alias.target.text &&
           isAmong(alias.value.text, m_interpreter.library().words().builderResults);
}

void CompilerQuestions::listBuiltMembers() {
    std::vector<ListingEntry> aliases;
    std::ranges::copy_if(m_interpreter.listing().entries(), std::back_inserter(aliases),
                         [&](const ListingEntry& entry) { return m_program.asksCompiler && isBuilt(entry); });
    Heap& heap = m_interpreter.heap();
    for (const ListingEntry& alias : aliases) {
        const Term built =
            m_interpreter.budget().withOwnLimit(alias.nameSpan, [&] { return m_interpreter.force(*alias.binding); });
        if (built.failure() == nullptr || built.failure()->spelling.empty()) {
            continue;
        }
        Scope& members = heap.newScope(Scope::Kind::Block, nullptr);
        for (const std::string_view name : split(m_interpreter.library().words().builtMembers, " ")) {
            const auto isolated = m_interpreter.warnings().isolate();
            const CompilerQuestion question{fmt::format("{}::{}", built.failure()->spelling, name),
                                            CompilerQuestion::Kind::Member};
            const Term member = m_interpreter.budget().withOwnLimit(
                alias.nameSpan, [&] { return ask(question, built, alias.nameSpan); });
            m_interpreter.listing().add({fmt::format("{}::{}", alias.name, name), alias.nameSpan, alias.statement,
                                         &heap.bind(members, {}, member), alias.scope, true});
        }
    }
}

/// A template that is entered only to list its names has its arguments in its parameters.
std::vector<Term> CompilerQuestions::argumentsOf(const Scope& instance) {
    const Statement& definition = *instance.definition;
    if (!instance.arguments.empty()) {
        return instance.arguments;
    }
    if (definition.target.hasAngles) {
        // A full specialisation has no parameters, so its arguments are those of the scope around it.
        const std::vector<Parameter>& parameters = definition.signature->templateParameters;
        const Binding* const last = parameters.empty() ? nullptr : instance.member(parameters.back().name);
        const Environment inside{last != nullptr ? last->env.scope : instance.parent};
        return m_interpreter.argumentsOf(definition.target.children, inside).terms;
    }
    std::vector<Term> arguments;
    for (const Parameter& parameter : definition.signature->templateParameters) {
        const Term given = instance.bindings.at(parameter.name).front()->term.value_or(Failure());
        std::ranges::copy(parameter.isPack && isTuple(given) ? itemsOf(given) : std::vector{given},
                          std::back_inserter(arguments));
    }
    return arguments;
}

/// A value that the compiler has given is spelt as its question was.
std::string CompilerQuestions::spellingOfValue(const Term& term) const {
    for (const auto& [spelling, answer] : m_answers) {
        if (term.integer() == nullptr && term.value() != nullptr && answer.term && answer.term->value() != nullptr &&
            answer.term->value()->isCopyOf(*term.value()) && !spelling.ends_with(')')) {
            return std::string(spelling);
        }
    }
    return m_interpreter.library().cppSpellingOf(term);
}

std::string CompilerQuestions::spellingOfArgument(const Term& argument, const Parameter* parameter,
                                                  const Scope& scope) {
    const Qualifiers& qualifiers = argument.qualifiers();
    std::string spelling;
    if (argument.failure() != nullptr) {
        spelling = argument.failure()->spelling;
    } else if (argument.scope() != nullptr) {
        spelling = spellingOf(*argument.scope());
    } else {
        spelling = spellingOfValue(argument);
    }
    if (spelling.empty() || qualifiers.areUncertain || qualifiers.isVolatile || qualifiers.isReference) {
        return "";
    }
    if (argument.integer() == nullptr || argument.integer()->isStatic()) {
        return qualifiers.isConst ? spelling + " const" : spelling;
    }
    // An enumerator is held as its number.
    const Term type = parameter != nullptr && isPlainPath(parameter->type)
                          ? m_interpreter.evaluate(parameter->type, {scope.parent})
                          : Term::none();
    return type.scope() != nullptr ? fmt::format("static_cast<{}>({})", spellingOf(*type.scope()), spelling) : spelling;
}

std::string CompilerQuestions::spellingOf(const Scope& scope) {
    const bool isStruct = scope.kind == Scope::Kind::Struct && scope.definition != nullptr;
    if (!isStruct && scope.kind != Scope::Kind::Namespace) {
        return "";
    }
    if (const auto [known, isNew] = m_spellings.try_emplace(&scope); !isNew) {
        return known->second;
    }
    const std::string outer = spellingOf(*scope.parent);
    const std::string& name = isStruct ? scope.definition->target.text : scope.description;
    if (name.empty() || (outer.empty() && scope.parent->kind != Scope::Kind::Global)) {
        return "";
    }
    std::string spelling = outer + "::" + name;
    if (isStruct && scope.definition->signature->isTemplate) {
        const Statement* const primary = scope.overloads->primary;
        const std::span<const Parameter> parameters =
            primary != nullptr ? primary->signature->templateParameters : std::span<const Parameter>();
        std::vector<std::string> arguments;
        for (const Term& argument : argumentsOf(scope)) {
            const std::size_t place = arguments.size();
            arguments.push_back(
                spellingOfArgument(argument, place < parameters.size() ? &parameters[place] : nullptr, scope));
        }
        spelling = std::ranges::count(arguments, "") > 0 ? "" : fmt::format("{}<{}>", spelling, join(arguments, ", "));
    }
    return m_spellings[&scope] = spelling.size() <= maxSpellingLength ? spelling : "";
}

} // namespace warplens
