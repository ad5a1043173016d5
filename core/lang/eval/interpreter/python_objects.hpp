#pragma once

#include "core/lang/eval/interpreter/library.hpp"
#include "core/lang/eval/state/heap.hpp"
#include "core/lang/eval/state/step_budget.hpp"

namespace warplens {

/// Implements Python's object model: lists, dictionaries and objects that all their names share, and decorators.
class PythonObjects {
public:
    explicit PythonObjects(Interpreter& interpreter);

    /// Evaluates a dictionary literal.
    [[nodiscard]] Term dictionary(const Node& node, Environment env);
    /// Replaces what a list, a set or a dictionary holds. `contents` may be a failure.
    void setContents(const Container& container, const Term& contents, Span span);
    /// Makes every name of the tensor `object`, and everything that holds it, show `changed` from now on.
    void changeInPlace(const Term& object, const Term& changed, Span span);
    /// Calls a method of a list, a set or a dictionary.
    [[nodiscard]] Term callOnContainer(const Term& owner, const CallSite& site);
    /// Takes the value away from each list that is passed to an unknown function, which may change it.
    void invalidateArguments(const CallSite& site);

    /// Creates an instance of a class, and runs its `__init__` or fills in its dataclass fields.
    [[nodiscard]] Term makeObject(Scope& type, CallSite& site, Environment env);
    /// Returns a copy of a dataclass, a `NamedTuple` or a `SimpleNamespace` with what `change` makes of each field.
    /// `change` is also told whether the field is `Constexpr`. An object without fields is returned as it is.
    [[nodiscard]] Term withFields(Scope& object, const std::function<Term(const Term&, bool)>& change);
    /// Evaluates `super` in the method that `env` lies in.
    [[nodiscard]] Term superOf(Environment env);
    /// Evaluates a call of `setattr`, `delattr`, `vars` or `type`.
    [[nodiscard]] Term setAttribute(const CallSite& site);
    /// Evaluates a call of `getattr` or `hasattr`.
    [[nodiscard]] Term getAttribute(const CallSite& site, Environment env);
    /// Takes the value away from every attribute of `owner`, because the code at `cause` may change any of them.
    void invalidateAttributes(const Term& owner, Span cause);
    /// Turns the members of an `Enum` into objects. Members with equal values become the same object.
    void makeEnumerators(const Statement& definition, Scope& type);

    /// Runs a `del` statement.
    void remove(const Statement& statement, Scope& scope);
    /// Runs a `global` or a `nonlocal` statement.
    void declareOuter(const Statement& statement, Scope& scope);

    /// Binds the name of the function or class `term` to what its decorators make of it.
    void decorate(const Statement& statement, Term term, Scope& scope);
    /// Returns the result that the function's cache holds for the site's arguments, or else calls `run` and keeps its
    /// result.
    [[nodiscard]] Term callCached(const OverloadSet& overloads, const CallSite& site, const std::function<Term()>& run);
    void clearCache(const OverloadSet& overloads, Span cause);

    /// Evaluates a call of `SimpleNamespace`, `partial` or `ArgumentParser`, given the path of what is called. Returns
    /// nothing for any other.
    [[nodiscard]] std::optional<Term> callStandard(std::string_view path, const CallSite& site);

private:
    void addCache(OverloadSet& overloads, const Node& decorator, Scope& scope);

    Interpreter& m_interpreter;
    Library& m_library;
    StepBudget& m_budget;
    Heap& m_heap;
};

/// Returns the failure for `what`, after the code at `cause` may have changed it.
[[nodiscard]] Failure changedBy(Span cause, std::string_view what);

} // namespace warplens
