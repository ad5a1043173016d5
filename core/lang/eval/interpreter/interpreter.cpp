// Bindings, evaluation on demand, and the limits on both.

#include "core/lang/eval/interpreter/interpreter.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace warplens {
namespace {

constexpr std::size_t maxSteps = 500'000;
constexpr std::size_t maxAllSteps = 4 * maxSteps; ///< Bindings and scopes are kept, so this also bounds the memory.
constexpr int maxDepth = 1200;
constexpr std::size_t maxNotes = 32;
constexpr std::uint32_t threadNote = 0;

Diagnostic warningOf(const Assumption& assumption) {
    if (assumption.doubt.empty()) {
        return {fmt::format("{} {} no value, so this is decided as a compiler would", join(assumption.macros, " and "),
                            assumption.macros.size() > 1 ? "have" : "has"),
                "define it",
                assumption.span,
                {{Setting::Kind::Definition, {assumption.macros.front() + "=1"}}}};
    }
    if (assumption.macros.empty()) {
        return {assumption.doubt, "", assumption.span};
    }
    return {assumption.doubt,
            "give it a value, or the word undefined,",
            assumption.span,
            {{Setting::Kind::Definition, {assumption.macros.front() + "=…"}}}};
}

/// A later binding of the entry's name that no statement beside it makes, or else its own.
Binding& latestOf(const ListingEntry& entry) {
    const Binding& own = *entry.binding;
    Binding* const latest =
        own.name.empty() || holds(entry.listedName, "#") ? nullptr : own.env.scope->member(own.name);
    return latest != nullptr && latest->isHidden && latest->env.time > own.env.time ? *latest : *entry.binding;
}

} // namespace

Interpreter::Interpreter(const Program& program, std::string_view source, const Catalogue& catalogue)
    : m_program(program), m_source(source), m_context{catalogue}, m_global(m_scopes.emplace_back()) {
    m_global.isListed = true;
    for (const OptionText& definition : program.definitions) {
        m_definitions.insert_or_assign(definition.name, Binding{definition.name});
    }
    constexpr std::string_view extendedShapes = "CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED";
    m_context.hasExtendedShapes = m_definitions.contains(extendedShapes) || program.macroNames.contains(extendedShapes);
    m_used.insert(extendedShapes);
    // An assumption's number is that of its warning. The first stands for the selected thread, and has no text.
    m_warnings.resize(1);
    std::transform(program.assumptions.begin() + 1, program.assumptions.end(), std::back_inserter(m_warnings),
                   warningOf);
}

void Interpreter::run() {
    if (const std::optional<Term> bits = supplied(elementBitsName); bits && bits->integer() != nullptr) {
        m_context.elementBits = static_cast<int>(std::clamp<std::int64_t>(bits->integer()->number(), 0, 128));
    }
    execute(m_program.statements, m_global);
    for (const Statement& macro : m_program.macros) {
        Scope& own = newScope(Scope::Kind::Block, &m_global);
        m_entries.push_back(
            {macro.target.text, macro.span, &macro, &bind(own, macro.target.text, {}, &macro), &m_global, true});
    }
    analyse();
    // Two names of one statement keep their order, and a struct that is an atom comes after its members.
    const auto position = [](const ListingEntry& entry) {
        const Statement& statement = *entry.statement;
        return std::pair(statement.kind == StatementKind::Record ? statement.span.end : statement.span.begin,
                         entry.binding->env.time);
    };
    std::ranges::sort(m_entries, {}, position);
    nameEntries();
}

void Interpreter::runAndKeepEnvironments() {
    m_keepsEnvironments = true;
    run();
}

std::optional<Environment> Interpreter::environmentOf(const Statement& statement) const {
    const auto found = m_environments.find(&statement);
    return found != m_environments.end() ? std::optional(found->second) : std::nullopt;
}

void Interpreter::nameEntries() {
    std::unordered_map<std::string, std::pair<int, int>> counts; // All, and those so far.
    for (ListingEntry& entry : m_entries) {
        entry.listedName =
            entry.name.empty() || entry.name.starts_with("self.") ? entry.name : entry.scope->label + entry.name;
        ++counts[entry.listedName].first;
    }
    for (ListingEntry& entry : m_entries) {
        auto& [all, seen] = counts[entry.listedName];
        if ((++seen < all || entry.isSuperseded) && !entry.name.empty()) {
            entry.listedName += fmt::format("#{}", seen);
        }
        if (entry.scope != &m_global || holds(entry.name, ".")) {
            m_inside[entry.name].push_back(&entry);
            if (holds(entry.name, ".")) {
                m_inside[unqualified(entry.name)].push_back(&entry);
            }
        }
    }
}

void Interpreter::step(Span span, std::size_t cost) {
    throwIfCancelled();
    m_steps += cost;
    m_allSteps += cost;
    if (m_steps > maxSteps || m_allSteps > maxAllSteps) {
        throw LimitError(span,
                         fmt::format("evaluating this takes more than the limit of {} steps",
                                     m_steps > maxSteps ? maxSteps : maxAllSteps),
                         "a loop or a recursion may never end");
    }
    if (m_depth > maxDepth || m_active.size() > maxNesting) {
        throw LimitError(span, fmt::format("calls and templates are nested deeper than the limit of {}", maxNesting),
                         "the recursion may never end");
    }
}

Term Interpreter::withOwnLimit(Span span, const std::function<Term()>& work) {
    const Scoped steps(m_steps, 0);
    return attempt(span, work);
}

void Interpreter::note(std::uint32_t index) {
    const bool isEssential =
        index == threadNote || (index < m_program.assumptions.size() && !m_program.assumptions[index].doubt.empty());
    if (m_notes.size() < (isEssential ? 2 * maxNotes : maxNotes) && std::ranges::count(m_notes, index) == 0) {
        m_notes.push_back(index);
    }
}

void Interpreter::note(Diagnostic warning) {
    const auto [found, isNew] = m_warningIndex.emplace(std::pair(warning.span.value_or(Span()).begin, warning.message),
                                                       static_cast<std::uint32_t>(m_warnings.size()));
    if (isNew) {
        m_warnings.push_back(std::move(warning));
    }
    note(found->second);
}

Scope& Interpreter::newScope(Scope::Kind kind, Scope* parent) {
    Scope& scope = m_scopes.emplace_back();
    scope.kind = kind;
    scope.parent = parent;
    scope.created = m_clock++;
    if (parent != nullptr) {
        scope.label = parent->isListed ? parent->label : "";
        scope.isGeneric = parent->isGeneric;
    }
    return scope;
}

Binding& Interpreter::bind(Scope& scope, std::string_view name, std::optional<Term> term, const Statement* statement) {
    Binding& binding = m_bindings.emplace_back(Binding{name, now(scope), statement, std::move(term), m_notes});
    ++m_clock;
    if (!name.empty()) {
        std::vector<Binding*>& history = scope.bindings[name];
        if (m_writes != nullptr) {
            m_writes->push_back({&scope, name, history.empty() ? nullptr : history.back(), m_clock});
        }
        history.push_back(&binding);
    }
    return binding;
}

/// A long chain of names, each defined by the one before, would be a deep recursion. Taken in order it is none.
void Interpreter::forceEarlier(const Binding& binding) {
    const Scoped forceDepth(m_forceDepth, 0);
    const Scoped notes(m_notes, {});
    while (m_forcedUpTo < m_bindings.size() && m_bindings[m_forcedUpTo].env.time < binding.env.time) {
        Binding& earlier = m_bindings[m_forcedUpTo++];
        if (!earlier.term && !earlier.isBeingForced && earlier.env.scope->isListed) {
            static_cast<void>(withOwnLimit(earlier.statement->span, [&] { return force(earlier); }));
        }
    }
}

Term Interpreter::compute(Binding& binding) {
    const Statement& statement = *binding.statement;
    if (statement.assumption != 0) {
        note(statement.assumption);
    }
    if (!statement.value.isAbsent()) {
        const Term value = evaluate(statement.value, binding.env);
        // `int n{}` is 0. Any other type stands for its value.
        const auto* const type =
            statement.value.kind == NodeKind::Call && statement.value.children.size() == 1 && !statement.namesType
                ? value.get<ElementType>()
                : nullptr;
        const bool isZero = type != nullptr && statement.kind == StatementKind::Declaration &&
                            statement.target.language == Language::Cpp &&
                            statement.value.children.front().kind == NodeKind::Name &&
                            (numberTypeNamed(type->cppName) != NumberType::Unspecified || type->cppName == "double");
        return coerced(isZero ? converted(Integer::dynamic(0), value) : value, statement.type, binding.env);
    }
    // Without a value, a variable is what its type says, unless that is a number's.
    const std::string name(binding.name);
    Term type = statement.type.isAbsent() ? ElementType() : evaluate(statement.type, binding.env);
    if (statement.type.kind == NodeKind::Pointer) {
        return (type.failure() != nullptr ? Iterator() : type)
            .with(Qualifiers{.isArray = statement.qualifiers.isArray});
    }
    const bool isUnknownType =
        type.failure() != nullptr && type.failure()->missing.size() <= 1 && !type.failure()->path.empty();
    if (type.get<ElementType>() != nullptr || isUnknownType) {
        return coerced(missing(name, statement.target.span, fmt::format("'{}' is declared without a value", name)),
                       statement.type, binding.env);
    }
    return type;
}

Term Interpreter::onDemand(const std::function<Term()>& work) {
    const Scoped eager(m_isEager, false);
    const Scoped writable(m_writableFrom, m_clock);
    const Scoped lost(m_lostWrite, std::nullopt);
    Term term = work();
    return m_lostWrite.value_or(std::move(term));
}

Term Interpreter::force(Binding& binding) {
    constexpr int longChain = 32;
    if (binding.isBeingForced) {
        return Failure{{fmt::format("'{}' depends on itself", binding.name),
                        {},
                        binding.statement != nullptr ? std::optional(binding.statement->target.span) : std::nullopt}};
    }
    if (!binding.term && m_forceDepth > longChain && binding.env.scope->isListed) {
        forceEarlier(binding);
    }
    if (!binding.term) {
        const Scoped busy(binding.isBeingForced, true);
        const Scoped forceDepth(m_forceDepth, m_forceDepth + 1);
        const Scoped notes(m_notes, binding.notes);
        try {
            binding.term = onDemand([&] { return compute(binding); });
        } catch (const LimitError& error) {
            binding.term = failed(error, binding.statement->span);
            throw;
        }
        binding.notes = m_notes;
    }
    // The user may give a value to any name whose own fails.
    if (const Failure* failure = binding.term->failure();
        failure != nullptr && failure->cause != Failure::Cause::Assertion) {
        if (std::optional<Term> given = supplied(binding.name)) {
            return binding.statement != nullptr ? coerced(*given, binding.statement->type, binding.env) : *given;
        }
    }
    for (const std::uint32_t index : binding.notes) {
        note(index);
    }
    return *binding.term;
}

Term Interpreter::valueOf(const OptionText& option) {
    std::span<const Statement> statements = option.statements;
    while (!statements.empty() && statements.back().kind == StatementKind::Change) {
        statements = statements.first(statements.size() - 1);
    }
    if (statements.empty() || statements.back().value.isAbsent()) {
        return Failure{{"this is no expression", {}, option.span}};
    }
    Frame frame;
    const Scoped current(m_frame, &frame);
    return onDemand([&] {
        Scope& scope = newScope(Scope::Kind::Block, &m_global);
        execute(statements.first(statements.size() - 1), scope);
        return evaluate(statements.back().value, {&scope});
    });
}

Binding* Interpreter::definitionFor(std::string_view name) {
    if (m_definitions.empty()) {
        return nullptr;
    }
    // `kHeadDim` also supplies `Traits::kHeadDim`, `self.kHeadDim` and the parameter `kHeadDim_`.
    auto found = m_definitions.find(name);
    const std::string_view last = unqualified(name);
    found =
        found != m_definitions.end() || holds(name, "Idx.") || holds(name, "Dim.") ? found : m_definitions.find(last);
    found = found != m_definitions.end() || !last.ends_with('_') ? found
                                                                 : m_definitions.find(last.substr(0, last.size() - 1));
    return found != m_definitions.end() ? &found->second : nullptr;
}

std::optional<Term> Interpreter::supplied(std::string_view name) {
    Binding* const found = definitionFor(name);
    if (found == nullptr || found->isBeingForced) {
        return std::nullopt;
    }
    Binding& binding = *found;
    m_used.insert(binding.name);
    if (!binding.term) {
        const Scoped busy(binding.isBeingForced, true);
        const Scoped notes(m_notes, {});
        const Term term =
            valueOf(*std::ranges::find(std::views::reverse(m_program.definitions), binding.name, &OptionText::name));
        // A plain number does not say what type the name has.
        binding.term = term.numberType() == NumberType::Int ? term.with(NumberType::Unspecified) : term;
        binding.notes = m_notes;
    }
    for (const std::uint32_t index : binding.notes) {
        note(index);
    }
    return binding.term;
}

Interpreter::Answer Interpreter::answerOf(const std::function<Term()>& work) {
    const Scoped notes(m_notes, {});
    Answer found{withOwnLimit({}, [&] {
        const Term term = work();
        if (term.scope() != nullptr && term.scope()->description.starts_with("MMA_Traits<")) {
            return asAtom(term, false, {});
        }
        return term.collection() != nullptr ? failureAmong({&term, 1}).value_or(snapshotOf(term)) : snapshotOf(term);
    })};
    for (const std::uint32_t index : m_notes) {
        found.followsThread = found.followsThread || index == threadNote;
        if (index < m_program.assumptions.size() && !m_program.assumptions[index].doubt.empty()) {
            return {Failure{m_warnings[index], Failure::Cause::Missing, m_program.assumptions[index].macros}};
        }
        if (index != threadNote) {
            found.warnings.push_back(m_warnings[index]);
        }
    }
    return found;
}

Interpreter::Answer Interpreter::answer(const ListingEntry& entry) {
    for (const Scope* scope = entry.scope; scope != nullptr; scope = scope->parent) {
        if (scope->assertion) {
            return {*scope->assertion};
        }
    }
    return answerOf([&] {
        for (const Scope* scope = entry.scope; scope != nullptr; scope = scope->parent) {
            if (const auto remark = m_remarks.find(scope); remark != m_remarks.end()) {
                note(remark->second);
            }
        }
        if (const auto hidden = m_program.hiddenChanges.find(entry.name); hidden != m_program.hiddenChanges.end()) {
            note(hidden->second);
        }
        return force(latestOf(entry));
    });
}

Interpreter::Answer Interpreter::answer(const OptionText& option) {
    return answerOf([&] { return valueOf(option); });
}

Interpreter::Answer Interpreter::answer(const Node& expression, Environment env) {
    return answerOf([&] { return onDemand([&] { return evaluate(expression, env); }); });
}

bool Interpreter::restsOnThread() const {
    return std::ranges::count(m_notes, threadNote) > 0;
}

void Interpreter::noteThread() {
    note(threadNote);
}

} // namespace warplens
