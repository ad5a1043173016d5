#pragma once

#include "core/lang/eval/interpreter/library.hpp"
#include "core/lang/eval/state/heap.hpp"
#include "core/lang/eval/state/step_budget.hpp"

namespace warplens {

/// Calls the functions of the source: it resolves overloads and binds arguments to parameters.
///
/// Where `isUninstantiated` is true, the source gives no arguments or the user has replaced them. A parameter then
/// takes the user's definition, or else its default.
class FunctionCalls {
public:
    explicit FunctionCalls(Interpreter& interpreter);

    [[nodiscard]] Term call(const Callable& callable, CallSite& site, Environment env);
    /// Evaluates `type(…)` for a struct, a class or an enumeration, or calls an object's call operator.
    [[nodiscard]] Term construct(Scope& type, CallSite& site, Environment env);
    /// Makes a function that has some of its arguments already.
    [[nodiscard]] Term partial(PartialCall call);
    /// Returns how many functions and constructors of the source have been called so far.
    [[nodiscard]] std::size_t callCount() const { return m_calls; }

    /// Creates an empty overload set. For a Python function it also evaluates the defaults of the parameters.
    [[nodiscard]] OverloadSet& newOverloadSet(const Statement& definition, Environment env);
    /// Creates the scope for one call of a function or one instance of a template.
    [[nodiscard]] Scope& scopeFor(const Callable& callable, const Statement& definition, Environment caller);
    void bindParameters(const Statement& function, const CallSite& site, Scope& scope, bool isUninstantiated);
    /// Returns the value of a parameter of `owner`. `given` is its argument, or null if it has none.
    [[nodiscard]] Term parameter(const Parameter& parameter, const Statement& owner, const Term* given, Scope& scope,
                                 bool isUninstantiated);

private:
    [[nodiscard]] Term callPartial(const PartialCall& partial, CallSite& site, Environment env);
    /// Returns the failure that stops a recursive call, if it is not known whether the recursion ends.
    [[nodiscard]] std::optional<Term> obstacleToRecursion(const OverloadSet& overloads,
                                                          std::span<const Statement* const> candidates,
                                                          const CallSite& site) const;
    [[nodiscard]] std::optional<int> rankOverload(const Statement& function, const CallSite& site, Scope& scope);

    Interpreter& m_interpreter;
    std::string_view m_source;
    Library& m_library;
    StepBudget& m_budget;
    Heap& m_heap;
    std::size_t m_calls = 0;
};

} // namespace warplens
