#pragma once

#include "core/lang/eval/interpreter/library.hpp"
#include "core/lang/eval/state/heap.hpp"
#include "core/lang/eval/state/step_budget.hpp"

namespace warplens {

/// Changes what a name, a member or an item holds.
class Assignments {
public:
    explicit Assignments(Interpreter& interpreter);

    /// Runs an assignment statement.
    void assign(const Statement& statement, Scope& scope);
    /// Stores `term` in `target`, which may also be a tuple of targets.
    void assign(const Statement& statement, const Node& target, const Term& term, Scope& scope);
    /// Runs a Change statement, after which its target has no known value.
    void invalidate(const Statement& statement, Scope& scope);

private:
    void assignName(const Statement& statement, const Node& target, const Term& term, Scope& scope);
    void assignMember(const Statement& statement, const Node& target, const Term& owner, const Term& term,
                      Scope& scope);
    void assignPart(const Statement& statement, const Node& target, const Term& term, Scope& scope);

    Interpreter& m_interpreter;
    const Program& m_program;
    Library& m_library;
    StepBudget& m_budget;
    Heap& m_heap;
};

} // namespace warplens
