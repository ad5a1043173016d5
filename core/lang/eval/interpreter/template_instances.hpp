#pragma once

#include "core/lang/eval/interpreter/library.hpp"
#include "core/lang/eval/interpreter/specialisation_index.hpp"
#include "core/lang/eval/state/heap.hpp"
#include "core/lang/eval/state/step_budget.hpp"
#include "core/lang/eval/state/warning_tracker.hpp"

namespace warplens {

/// Maps the name of each template parameter to the argument that has been deduced for it.
using Deduced = std::map<std::string_view, Term>;

/// Instantiates the struct, alias and variable templates of the source, and deduces template arguments.
class TemplateInstances {
public:
    explicit TemplateInstances(Interpreter& interpreter);

    /// Chooses the specialisation that matches the site's template arguments, and returns its instance.
    [[nodiscard]] Term instantiate(const Callable& callable, CallSite& site, Environment env);
    /// Binds the template parameters of `owner` in `scope`, and returns all the arguments, defaults included.
    std::vector<Term> bindTemplate(const Statement& owner, std::span<const Term> given, const Deduced& deduced,
                                   Scope& scope, bool isUninstantiated);
    /// Returns whether `arguments` match the specialisation `candidate`, whose parameters it binds in `scope`.
    [[nodiscard]] Term specialise(const Statement& candidate, std::span<const Term> arguments, Scope& scope);
    /// Evaluates the bases of a struct or a class, and runs its body in `scope`.
    void defineMembers(const Statement& record, Scope& scope);
    /// Adds to `deduced` what the template parameters in `pattern` must be for it to be the type of `given`.
    void deduce(const Node& pattern, const Term& given, std::span<const Parameter> parameters, Deduced& deduced) const;
    /// Returns the template arguments of the type of `term`, if that is an instance of the template `name`.
    [[nodiscard]] std::vector<Term> templateArgumentsOf(const Term& term, std::string_view name) const;
    /// Returns the definitions, without specialisations that certainly do not match the template `arguments`.
    [[nodiscard]] std::vector<const Statement*> candidatesFor(const OverloadSet& overloads,
                                                              std::span<const Term> arguments);

private:
    /// A specialisation with its parameters bound, or why none could be chosen. It is empty if none matches.
    struct Match {
        const Statement* definition = nullptr;
        Scope* scope = nullptr;
        std::optional<Term> failure;
    };

    void deduceEach(std::span<const Node> patterns, std::span<const Term> terms, std::span<const Parameter> parameters,
                    Deduced& deduced) const;
    [[nodiscard]] std::vector<Term> patternsOf(const Statement& candidate, std::size_t count, Scope& scope);
    [[nodiscard]] Match bestSpecialisation(const Callable& callable, std::span<const Term> arguments,
                                           const CallSite& site, Environment env);

    Interpreter& m_interpreter;
    const Program& m_program;
    Library& m_library;
    StepBudget& m_budget;
    WarningTracker& m_warnings;
    Heap& m_heap;
    std::map<const OverloadSet*, SpecialisationIndex> m_indices;
    std::map<std::pair<const OverloadSet*, std::string>, Term>
        m_instances; ///< The instances so far, by their arguments.
};

/// Returns the text `name<arguments…>`.
[[nodiscard]] std::string describe(const std::string& name, std::span<const Term> arguments);

} // namespace warplens
