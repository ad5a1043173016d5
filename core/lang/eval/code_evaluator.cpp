// Choosing the subject among a program's statements, listing its names, and wording why one has no value.

#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/builtins/cute_library.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/source_evaluator.hpp"
#include "core/lang/library/builtin_names.hpp"
#include "core/lang/syntax/parser.hpp"
#include "core/linear/triton_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace warplens {
namespace {

/// Turns a result into a Value. One that is not among CuTe's values becomes a Symbol, so that it can still be printed.
Value presented(const Term& term) {
    const bool isPastSigned =
        term.integer() != nullptr && term.integer()->number() < 0 && wrapsAround(term.numberType());
    return term.value() != nullptr && !isPastSigned ? *term.value() : Symbol{toString(term), kindOf(term)};
}

/// Returns the names to which these warnings ask the user to give a value.
std::vector<std::string> namesToGive(std::span<const Diagnostic> warnings) {
    std::vector<std::string> names;
    for (const Diagnostic& warning : warnings) {
        for (const Setting& remedy : warning.remedies) {
            for (const std::string& value : remedy.values) {
                if (value.ends_with("=…")) {
                    names.emplace_back(definedName(value));
                }
            }
        }
    }
    return names;
}

bool holdsWord(std::string_view text, std::string_view word) {
    for (std::size_t begin = text.find(word); begin != std::string_view::npos; begin = text.find(word, begin + 1)) {
        const std::size_t end = begin + word.size();
        if ((begin == 0 || !isNameCharacter(text[begin - 1])) && (end == text.size() || !isNameCharacter(text[end]))) {
            return true;
        }
    }
    return false;
}

bool isLocal(const Scope& scope) {
    return scope.overloads != nullptr || (scope.parent != nullptr && isLocal(*scope.parent));
}

class CodeEvaluator : public SourceEvaluator {
public:
    CodeEvaluator(std::string_view source, const Catalogue& catalogue, const EvaluationOptions& options,
                  bool parsesOptions)
        : m_source(source), m_catalogue(catalogue), m_select(trimmed(options.select)), m_project(options.project),
          m_program(parse(
              source, options.dialect, options.definitions, m_select, options.architecture,
              {m_project.get(), options.macros, options.modules.get(), options.answers ? &*options.answers : nullptr})),
          m_library(catalogue), m_interpreter(m_program, source, m_library),
          m_entries(m_interpreter.listing().entries()), m_definitions(m_interpreter.definitions()) {
        if (!parsesOptions) {
            m_interpreter.parsers().disable();
        }
        m_interpreter.run();
        std::ranges::transform(m_entries, std::back_inserter(m_names), &ListingEntry::listedName);
    }

    [[nodiscard]] bool hasUnfitDefaults() { return m_interpreter.parsers().haveUnfitDefaults(); }

    void choose(const std::string& name) override {
        if (name.empty() || std::ranges::count(m_names, name) > 0) {
            m_select = name;
        }
    }

    void requireSound() override {
        for (const OptionText& definition : m_program.definitions) {
            // The compiler may know a type that warplens does not.
            if (const Term term = m_interpreter.answer(definition).term;
                term.failure() != nullptr && !(m_program.asksCompiler && term.failure()->isModule)) {
                fail(*term.failure());
            }
        }
        if (const std::optional<Term>& fatal = m_interpreter.fatal()) {
            fail(*fatal->failure());
        }
    }

    Evaluation subject() override {
        requireSound();
        // A copy that does not compile stops the program, but a name that is asked for helps to find out why.
        if (m_select.empty() && !faultyCopies().empty()) {
            fail(
                {{faultyCopies().front().message, "choose a name to look at its layout", faultyCopies().front().span}});
        }
        const ListingEntry* const entry = subjectEntry();
        if (entry == nullptr && m_select.empty()) {
            failForLackOfSubject();
        }
        const EvaluatedTerm answer = answerFor(entry);
        if (answer.term.failure() != nullptr) {
            fail(*answer.term.failure());
        }
        const Statement* const statement = entry != nullptr ? entry->statement : nullptr;
        Evaluation evaluation{presented(answer.term), {}, withinSource(m_program.warnings), answer.followsThread};
        if (statement != nullptr) {
            evaluation.subjectSpan = statement->value.isAbsent() ? entry->nameSpan : statement->value.span;
            warnOfProseAfter(*statement, evaluation.warnings);
        }
        std::ranges::move(withinSource(answer.warnings), std::back_inserter(evaluation.warnings));
        std::ranges::copy(faultyCopies(), std::back_inserter(evaluation.warnings));
        warnOfIdleDefinitions(evaluation.warnings);
        return evaluation;
    }

    /// Returns true for an expression such as a program's last call, or its report of the time that it took. What the
    /// user gives to `print` is meant to be seen, even if it is a number or a mistake.
    bool isPlumbing(const ListingEntry& entry) {
        const Statement& statement = *entry.statement;
        const std::string_view text =
            m_source.substr(std::min(statement.span.begin, m_source.size()), statement.span.end - statement.span.begin);
        const Term term = m_interpreter.answer(entry).term;
        return (term.failure() != nullptr || !hasPicture(presented(term))) &&
               (statement.value.kind != NodeKind::Group || holds(text, "<<") || holds(text, "printf"));
    }

    /// Records where the last statement is, and what it holds.
    void describeEnd(Outline& outline) {
        if (const ListingEntry* last = lastEntry()) {
            outline.lastStatement = last->statement->span;
            outline.end = lastOwnStatement() != nullptr ? std::min(lastOwnStatement()->span.end, m_source.size())
                                                        : m_source.size();
            if (const Node& value = last->statement->value;
                !value.isAbsent() && last->isOutermost && last->statement->span.end <= m_source.size()) {
                // A declared name stands for its value, and may be that of a type.
                outline.lastValue = last->name.empty() ? value.span : last->nameSpan;
                outline.endsWithExpression = last->name.empty();
            }
            outline.endsInside =
                last->isOutermost ? m_interpreter.questions().isBuilt(*last) : !last->name.empty() || isPlumbing(*last);
        }
    }

    Outline outline() override {
        Outline outline{m_program.dialect, m_program.language};
        const ListingEntry* const subject = subjectEntry();
        outline.faultyCopies = faultyCopies();
        describeEnd(outline);
        if (subject != nullptr || !m_select.empty()) {
            const Term term = answerFor(subject).term;
            addFields(outline.fields, term.failure() != nullptr ? term.failure()->missing : std::vector<std::string>(),
                      true);
            addWidthField(outline.fields, term, true);
            const auto* const type = term.get<linear::TritonType>();
            outline.hasBareLayout = type != nullptr && !type->hasOwnShape();
        }
        for (std::size_t i = 0; i < m_entries.size(); ++i) {
            if (m_names[i].empty()) {
                continue;
            }
            const auto [term, warnings, followsThread] = m_interpreter.answer(m_entries[i]);
            NamedValue named{m_names[i], m_entries[i].nameSpan};
            named.isLocal = isLocal(*m_entries[i].scope);
            named.isBuilt = term.failure() != nullptr && m_interpreter.questions().isBuilt(m_entries[i]);
            if (const Failure* failure = term.failure()) {
                named.whyNot = located(failure->diagnostic);
                named.missing = failure->missing;
            } else {
                named.value = presented(term);
                named.warnings = withinSource(warnings);
            }
            // This skips a macro that is not a constant, and an alias of a namespace.
            if (!named.value && m_entries[i].isAuxiliary) {
                continue;
            }
            addFields(outline.fields, named.missing, false);
            addFields(outline.fields, namesToGive(named.warnings), false);
            addWidthField(outline.fields, term, false);
            outline.subject = &m_entries[i] == subject ? std::optional(outline.names.size()) : outline.subject;
            outline.names.push_back(std::move(named));
        }
        addOptionalFields(outline.fields);
        if (m_program.asksCompiler) {
            addQuestions(outline);
        }
        // Fields that the subject needs come first, then a script's options, and others with a default come last.
        // Otherwise they keep the order of the source.
        std::map<std::string, std::tuple<bool, bool, bool, std::size_t>> rank;
        for (const Field& field : outline.fields) {
            rank[field.name] = {
                !field.isNeeded && !isDefined(field.name), !m_interpreter.parsers().isOption(field.name),
                !field.fallback.empty() && !field.name.starts_with("__CUDA") && field.name != threadName,
                m_source.find(unqualified(field.name))};
        }
        std::ranges::sort(outline.fields, {},
                          [&](const Field& field) { return std::tie(rank[field.name], field.name); });
        return outline;
    }

private:
    const std::vector<Diagnostic>& faultyCopies() {
        return m_faultyCopies ? *m_faultyCopies
                              : m_faultyCopies.emplace(withinSource(m_library.faultyCopies(m_interpreter)));
    }

    [[nodiscard]] std::vector<Diagnostic> withinSource(std::vector<Diagnostic> warnings) {
        for (Diagnostic& warning : warnings) {
            // Many names share a warning, and finding its line in a header costs the header's length.
            const auto [known, isNew] = m_located.try_emplace({warning.span.value_or(Span()).begin, warning.message});
            if (isNew) {
                known->second = locatedInSource(std::move(warning), m_program);
            }
            warning = known->second;
            warning.span = warning.span && warning.span->begin <= m_source.size() ? warning.span : std::nullopt;
        }
        return warnings;
    }

    EvaluatedTerm answerFor(const ListingEntry* subject) {
        return subject != nullptr ? m_interpreter.answer(*subject) : m_interpreter.answer(m_program.selection);
    }

    /// Returns true if the entry cannot be the default subject. Inside a body, an expression that has no value and is
    /// not printed is only a step of the kernel.
    bool isSteppedOver(const ListingEntry& entry) {
        if (entry.isAuxiliary) {
            return true;
        }
        if (entry.isOutermost || entry.statement->kind != StatementKind::Expression ||
            entry.statement->value.kind == NodeKind::Group) {
            return false;
        }
        return m_interpreter.answer(entry).term.failure() != nullptr;
    }

    /// Returns the last outermost statement that is not a header's, or null.
    [[nodiscard]] const Statement* lastOwnStatement() const {
        const auto reversed = std::views::reverse(m_program.statements);
        const auto last = std::ranges::find_if(reversed, [](const Statement& one) { return !isIncluded(one.span); });
        return last != reversed.end() ? &*last : nullptr;
    }

    const ListingEntry* lastEntry() {
        for (const ListingEntry& entry : std::views::reverse(m_entries)) {
            if (!isSteppedOver(entry)) {
                return &entry;
            }
        }
        return nullptr;
    }

    /// Returns the subject's entry, or null if the subject is an expression of the user's or there is none.
    const ListingEntry* subjectEntry() {
        if (m_select.empty()) {
            return lastEntry();
        }
        const auto named = std::ranges::find(m_names, m_select);
        return named != m_names.end() ? &m_entries[static_cast<std::size_t>(named - m_names.begin())] : nullptr;
    }

    [[noreturn]] void failForLackOfSubject() const {
        const std::string hint =
            "give an atom's name, a PTX instruction, a layout, code that makes one, or what CuTe printed";
        if (lastOwnStatement() == nullptr) {
            throw InputError(trimmed(m_source).empty() ? "the input is empty"
                                                       : "the input is empty apart from comments and directives",
                             hint);
        }
        const Statement& last = *lastOwnStatement();
        if (last.value.kind == NodeKind::Broken) {
            throw InputError(last.value.span, last.value.text, last.value.children.front().text);
        }
        throw InputError(last.span,
                         last.kind == StatementKind::Prose ? "this is neither code nor something that CuTe prints"
                                                           : "no statement here has a value",
                         hint);
    }

    void warnOfProseAfter(const Statement& subject, std::vector<Diagnostic>& warnings) const {
        const Statement& last = m_program.statements.back();
        if (m_select.empty() && last.kind == StatementKind::Prose && last.span.begin > subject.span.begin &&
            !isIncluded(last.span)) {
            warnings.push_back(
                {"this last line is neither code nor something that CuTe prints, and is left out", {}, last.span});
        }
    }

    void warnOfIdleDefinitions(std::vector<Diagnostic>& warnings) {
        for (const OptionText& definition : m_program.definitions) {
            const std::string_view word = unqualified(definition.name);
            bool isSet = m_program.macroNames.contains(word) || m_definitions.hasOverruled(definition.name);
            for (const ListingEntry& entry : m_entries) {
                isSet =
                    (entry.name == definition.name && m_interpreter.answer(entry).term.failure() == nullptr) || isSet;
            }
            const auto mentions = std::ranges::count_if(
                m_program.definitions, [&](const OptionText& other) { return holds(other.text, word); });
            const auto isInFile = [&](const IncludedFile& file) { return holds(file.text, word); };
            const bool isMentioned = holds(m_source, word) || std::ranges::any_of(m_program.files, isInFile) ||
                                     holds(m_select, word) || mentions > 1;
            if (!m_definitions.hasUsed(definition.name) && !holds(definition.name, "Idx.") && (isSet || !isMentioned)) {
                warnings.push_back({fmt::format("the definition of {} has no effect: the source {}", definition.name,
                                                isSet ? "gives that name a value" : "has no such name")});
            }
        }
    }

    void addQuestions(Outline& outline) {
        outline.questions.assign(m_interpreter.questions().open().begin(), m_interpreter.questions().open().end());
        for (std::string& macro : m_interpreter.definitions().macros()) {
            (isUsedOnlyAfterIncludes(definedName(macro)) ? outline.constants : outline.macros)
                .push_back(std::move(macro));
        }
    }

    [[nodiscard]] bool isUsedOnlyAfterIncludes(std::string_view name) const {
        const std::size_t include = m_source.rfind("#include");
        const auto mentions = [&](std::string_view text) { return holdsWord(text, name); };
        const bool mayConfigureLibrary = name.starts_with("CU") || name.starts_with('_');
        return !mayConfigureLibrary && mentions(m_source) &&
               !mentions(m_source.substr(0, include == std::string_view::npos ? 0 : include)) &&
               std::ranges::none_of(m_program.files, mentions, &IncludedFile::text);
    }

    [[nodiscard]] bool isDefined(const std::string& name) const {
        return std::ranges::count(m_program.definitions, name, &OptionText::name) > 0;
    }

    static void addFields(std::vector<Field>& fields, std::span<const std::string> names, bool areNeeded,
                          const std::string& fallback = {}) {
        constexpr std::size_t maxFields = 256;
        for (const std::string& name : names) {
            if (fields.size() < maxFields && std::ranges::count(fields, name, &Field::name) == 0) {
                fields.push_back({name, fallback, areNeeded});
            }
        }
    }

    static void addWidthField(std::vector<Field>& fields, const Term& term, bool isNeeded) {
        if (term.value() != nullptr && hasLayout(*term.value()) && lacksWidth(asTensor(*term.value()))) {
            addFields(fields, std::vector{std::string(elementBitsName)}, isNeeded);
        }
    }

    void addOptionalFields(std::vector<Field>& fields) const {
        if (holds(m_source, "__CUDA_ARCH__")) {
            addFields(fields, std::vector<std::string>{"__CUDA_ARCH__"}, false,
                      std::to_string(10 * m_program.architecture.sm));
        }
        addFields(fields, std::vector(m_program.undefinedMacros.begin(), m_program.undefinedMacros.end()), false);
        for (const auto& [name, fallback] : m_definitions.defaults()) {
            addFields(fields, {&name, 1}, false, fallback);
        }
        for (const Assumption& assumption : m_program.assumptions) {
            addFields(fields, assumption.macros, false, "not defined");
        }
        for (const OptionText& definition : m_program.definitions) {
            addFields(fields, {&definition.name, 1}, false);
        }
    }

    /// Moves a span from an included file into the source. A span in an option makes that option the origin instead.
    [[nodiscard]] Diagnostic located(Diagnostic diagnostic) const {
        diagnostic = locatedInSource(std::move(diagnostic), m_program);
        const std::size_t begin = diagnostic.span.value_or(Span()).begin;
        const auto locate = [&](const OptionText& option) {
            if (begin > m_source.size() && begin >= option.span.begin && begin <= option.span.end) {
                diagnostic.origin = Setting{option.kind, {option.text}};
                diagnostic.span.reset();
            }
        };
        std::ranges::for_each(m_program.definitions, locate);
        locate(m_program.selection);
        diagnostic.span = begin <= m_source.size() ? diagnostic.span : std::nullopt;
        return diagnostic;
    }

    void addHint(Diagnostic& why, const Failure& failure) const {
        std::vector<std::string> hints;
        if (!failure.undeclared.empty()) {
            std::vector<std::string_view> known = builtinNames(m_catalogue);
            std::ranges::copy(functionNames(), std::back_inserter(known));
            for (const ListingEntry& entry : m_entries) {
                known.emplace_back(entry.name);
            }
            std::erase(known, failure.undeclared);
            const bool isShort = failure.undeclared.size() < 3;
            hints.push_back(isShort ? "" : didYouMean(failure.undeclared, known));
        }
        Setting definitions{Setting::Kind::Definition, failure.missing};
        for (std::string& name : definitions.values) {
            name += "=…";
        }
        const bool isMisspeltAtom = failure.undeclared.starts_with("SM") && !hints.back().empty();
        if (!failure.missing.empty() && !isMisspeltAtom) {
            hints.emplace_back(failure.missing.size() > 1 ? "give values" : "give it a value");
            why.remedies = {std::move(definitions)};
        } else if (!isMisspeltAtom && !failure.undeclared.empty() && m_entries.size() > 1) {
            hints.emplace_back("give a value to the names that depend on it");
            why.remedies = {std::move(definitions)};
        }
        if (!failure.undeclared.empty() && !isMisspeltAtom && !m_program.missingHeaders.empty()) {
            why.message += fmt::format(", and the header {} was not found", m_program.missingHeaders.front());
            hints.back() = why.remedies.empty() ? hints.back() : "give it a value or the header's folder";
            hints.emplace_back(why.remedies.empty() ? "give the header's folder" : "");
            why.remedies.push_back({Setting::Kind::IncludeFolder});
        }
        std::erase(hints, "");
        why.hint = join(hints, " Or ");
    }

    [[noreturn]] void fail(const Failure& failure) const {
        Diagnostic why = located(failure.diagnostic);
        if (!failure.unknownMember.empty()) {
            why.hint = didYouMean(failure.unknownMember, functionNames());
        }
        if (why.hint.empty()) {
            addHint(why, failure);
        }
        // CUTLASS's builders and heuristics change with each release, so they are left to a real compiler.
        if (m_program.language == Language::Cpp && !failure.undeclared.empty() && holds(why.message, "'cutlass::")) {
            why.hint = "have the real compiler work it out";
            why.remedies = {{Setting::Kind::Compiler}};
        }
        throw InputError(std::move(why));
    }

    std::string_view m_source;
    const Catalogue& m_catalogue;
    std::string m_select;
    std::shared_ptr<ProjectFiles> m_project;
    Program m_program;
    CuteLibrary m_library;
    Interpreter m_interpreter;
    const std::vector<ListingEntry>& m_entries;
    const UserDefinitions& m_definitions;
    std::vector<std::string> m_names; ///< The listed name of each entry.
    std::optional<std::vector<Diagnostic>> m_faultyCopies;
    std::map<std::pair<std::size_t, std::string>, Diagnostic> m_located; ///< Warnings, by their place and message.
};

} // namespace

std::unique_ptr<SourceEvaluator> evaluatorOfCode(std::string_view source, const Catalogue& catalogue,
                                                 const EvaluationOptions& options) {
    // A user who supplies a kernel's tensors does not want those that the script would make from its defaults.
    auto evaluator = std::make_unique<CodeEvaluator>(source, catalogue, options, true);
    return evaluator->hasUnfitDefaults() ? std::make_unique<CodeEvaluator>(source, catalogue, options, false)
                                         : std::move(evaluator);
}

} // namespace warplens
