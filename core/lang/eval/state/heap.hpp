#pragma once

#include "core/lang/eval/state/warning_tracker.hpp"

#include <deque>
#include <functional>

namespace warplens {

/// One entry of the log from which speculative execution is undone.
struct LoggedWrite {
    Scope* scope;
    std::string_view name;
    Binding* previous; ///< The binding that the write hid, or null if the name was new.
    Time time;
};

/// Owns the scopes, bindings and overload sets of one evaluation, and the clock that orders them.
class Heap {
public:
    /// Each new binding stores the warnings that are current in `warnings`.
    explicit Heap(const WarningTracker& warnings);

    [[nodiscard]] Scope& global() { return m_scopes.front(); }
    [[nodiscard]] const std::deque<Scope>& scopes() const { return m_scopes; }
    /// Returns all bindings in the order in which they were made.
    [[nodiscard]] std::deque<Binding>& bindings() { return m_bindings; }
    [[nodiscard]] Time clock() const { return m_clock; }
    /// Returns the environment that sees everything which has been bound in `scope` so far.
    [[nodiscard]] Environment now(Scope& scope) const { return {&scope, m_clock}; }

    [[nodiscard]] Scope& newScope(Scope::Kind kind, Scope* parent);
    [[nodiscard]] OverloadSet& add(OverloadSet overloads) { return m_overloadSets.emplace_back(std::move(overloads)); }
    /// Keeps the definition of a type that the library has made up.
    [[nodiscard]] const Statement& add(Statement definition) {
        return m_definitions.emplace_back(std::move(definition));
    }
    /// Binds `name` to `term`. Without a term, `statement` is evaluated when the value is first needed.
    Binding& bind(Scope& scope, std::string_view name, std::optional<Term> term, const Statement* statement = nullptr);
    /// Gives a new Python list, set or dictionary its identity. Any other term is returned as it is.
    [[nodiscard]] Term allocated(Term term);
    /// Keeps a name that the program has computed, so that a binding can refer to it.
    [[nodiscard]] std::string_view intern(std::string name) { return m_internedNames.emplace_back(std::move(name)); }

    /// Logs every new binding in `log` until the returned object is destroyed.
    [[nodiscard]] Scoped<std::vector<LoggedWrite>*> logWrites(std::vector<LoggedWrite>& log) {
        return {m_writes, &log};
    }
    /// Returns the innermost log, or null if nothing is being logged.
    [[nodiscard]] std::vector<LoggedWrite>* writeLog() const { return m_writes; }

    /// Runs `work` for a value that is computed lazily, out of program order. It may then change only the scopes that
    /// it creates itself. If it needs to change another, its result is replaced by the failure given to refuseWrite().
    [[nodiscard]] Term onDemand(const std::function<Term()>& work);
    /// Returns true while statements run in program order, and false inside onDemand().
    [[nodiscard]] bool isEager() const { return m_isEager; }
    [[nodiscard]] bool isWritable(const Scope& scope) const { return scope.created >= m_writableFrom; }
    void refuseWrite(Term why) { m_lostWrite = std::move(why); }

private:
    const WarningTracker& m_warnings;
    std::deque<Scope> m_scopes;
    std::deque<Binding> m_bindings;
    std::deque<OverloadSet> m_overloadSets;
    std::deque<Statement> m_definitions;
    std::deque<std::string> m_internedNames;
    Time m_clock = 1; ///< The global scope was created at time 0.
    std::vector<LoggedWrite>* m_writes = nullptr;
    bool m_isEager = true;
    Time m_writableFrom = 0;
    std::optional<Term> m_lostWrite;
};

} // namespace warplens
