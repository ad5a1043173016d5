#pragma once

#include "core/lang/eval/interpreter/library.hpp"
#include "core/lang/eval/state/heap.hpp"
#include "core/lang/eval/state/name_listing.hpp"
#include "core/lang/eval/state/step_budget.hpp"
#include "core/lang/eval/state/warning_tracker.hpp"

#include <set>

namespace warplens {

/// Gives values to the names inside templates and functions.
///
/// Each definition is listed once. If the source instantiates or calls it, the listing uses the first instantiation
/// that agrees with the user's definitions. Otherwise it is analysed after the program has run, with the user's
/// definitions and its own defaults for its parameters.
class UninstantiatedCode {
public:
    explicit UninstantiatedCode(Interpreter& interpreter);

    /// Remembers a function, a template or a Python class for analyseAll().
    void enqueue(const Term& term, const Statement& definition) { m_pending.emplace_back(term, &definition); }
    /// Enters each remembered definition whose names are not yet listed.
    void analyseAll();
    /// Enters each lambda inside the expression `node`.
    void analyseLambdas(const Node& node, Scope& scope);

    /// Records an instantiation or a call, whose parameters are bound in `scope`. Returns false if the user has given
    /// one of them another value, so that this is not the one to list. The parameters of a method cannot be replaced,
    /// since other methods may already have seen its object.
    bool recordInstantiation(const Statement& definition, Scope& scope, const ArgumentList& arguments,
                             std::size_t inAngles);
    /// Remembers the functions that are called in `statements`, which `condition` keeps from being compiled.
    void noteDiscarded(std::span<const Statement> statements, Span condition);
    /// Returns the condition that has discarded a call of `function`, if nothing else calls that.
    [[nodiscard]] std::optional<Span> conditionThatDiscards(const Statement& function) const;
    void markListed(const Statement& definition, Scope& scope) { m_entered.emplace(&definition, &scope); }
    /// Returns the scope in which the names of `definition` are listed, or null if it has not been entered yet.
    [[nodiscard]] Scope* listedScopeOf(const Statement* definition) const;

private:
    /// The arguments that the source gives a template or a function at one call site.
    struct Instantiation {
        std::string description; ///< This reads like `kernel<16>`.
        std::vector<Term> templateArguments;
        ArgumentList arguments;
        bool fitsDefinitions = true; ///< No definition of the user gives one of the parameters another value.
    };

    void analyse(const Callable& callable, const Statement& definition);
    void analyseClass(Scope& type, const Statement& definition);
    void warnOfOtherInstantiations();

    Interpreter& m_interpreter;
    std::string_view m_source;
    Library& m_library;
    StepBudget& m_budget;
    WarningTracker& m_warnings;
    Heap& m_heap;
    NameListing& m_listing;
    std::vector<std::pair<Term, const Statement*>> m_pending;
    std::map<const Statement*, std::vector<Instantiation>> m_instantiations;
    std::map<const Statement*, Scope*> m_entered;
    std::map<std::string_view, Span> m_discardedCalls; ///< The condition, by the name of the function.
    std::set<const Statement*> m_discardedBranches;
};

} // namespace warplens
