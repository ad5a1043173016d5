#pragma once

#include "core/lang/eval/interpreter/library.hpp"
#include "core/lang/eval/state/heap.hpp"
#include "core/lang/eval/state/name_listing.hpp"
#include "core/lang/eval/state/step_budget.hpp"
#include "core/lang/eval/state/warning_tracker.hpp"

namespace warplens {

/// Finds out what a name stands for. In this order, that is a declaration of the source, a definition of the user, or a
/// name of the library. Any other name is a failure that says what the user could supply.
class NameResolver {
public:
    explicit NameResolver(Interpreter& interpreter);

    /// Evaluates a name or a member, with its template arguments. `call` is the call around it, or null.
    [[nodiscard]] Term reference(const Node& callee, const Node* call, Environment env);
    /// Applies the site's template arguments and arguments, if it has any, to `head`.
    [[nodiscard]] Term applied(const Term& head, bool isType, CallSite& site, Environment env);
    /// Evaluates the member `node` of a struct, a class, a namespace or an object.
    [[nodiscard]] Term memberOfScope(Scope& owner, const Node& node, CallSite& site, Environment env);
    /// Binds the name that a Python `import` introduces, for a module that is built in or was not found.
    void bindImport(const Statement& statement, Scope& scope);

private:
    /// Returns true for a span in the text of a definition or a selection.
    [[nodiscard]] bool isOfOption(Span span) const;
    [[nodiscard]] Term resolvedWithEffects(const Node& callee, CallSite& site, Environment env);
    [[nodiscard]] Term resolved(const Node& callee, CallSite& site, Environment env);
    [[nodiscard]] Term chosenType(std::span<const Node> inAngles, CallSite& site, Environment env);
    [[nodiscard]] Term named(const Node& name, CallSite& site, Environment env);
    [[nodiscard]] Term member(const Node& node, CallSite& site, Environment env);
    [[nodiscard]] Term memberOf(const Term& owner, const Node& node, CallSite& site, Environment env);
    [[nodiscard]] Term memberOfFailure(const Term& owner, const Node& node, CallSite& site, Environment env);
    [[nodiscard]] Term undeclared(Failure unknown, CallSite& site, Environment env);
    [[nodiscard]] std::optional<Term> listedAs(const Node& name, Environment env);
    [[nodiscard]] std::optional<Term> nestedName(const std::string& path, Span span);

    Interpreter& m_interpreter;
    const Program& m_program;
    std::string_view m_source;
    Library& m_library;
    StepBudget& m_budget;
    WarningTracker& m_warnings;
    Heap& m_heap;
    NameListing& m_listing;
};

} // namespace warplens
