#pragma once

#include "core/base/scoped.hpp"
#include "core/lang/eval/terms/term.hpp"

#include <functional>

namespace warplens {

/// Counts the work and the nesting of an evaluation, and stops it at the limits that `docs/limits.md` states.
class StepBudget {
public:
    /// Marks a function or a template as running for as long as this object lives.
    class Activation {
    public:
        Activation(StepBudget& budget, const Statement* definition) : m_stack(budget.m_active) {
            m_stack.push_back(definition);
        }
        Activation(const Activation&) = delete;
        Activation& operator=(const Activation&) = delete;
        ~Activation() { m_stack.pop_back(); }

    private:
        std::vector<const Statement*>& m_stack;
    };

    /// Charges `cost` steps to the code at `span`. Throws LimitError past a limit, and also stops a cancelled job.
    void step(Span span, std::size_t cost = 1);
    /// Runs `work` with a fresh allowance of steps. An InputError that it throws becomes a failure at `span`.
    [[nodiscard]] Term withOwnLimit(Span span, const std::function<Term()>& work);

    /// Counts one more level of nesting until the returned object is destroyed.
    [[nodiscard]] Scoped<int> deeper() { return {m_depth, m_depth + 1}; }
    [[nodiscard]] int depth() const { return m_depth; }
    /// Returns true while any function or template of the source is running.
    [[nodiscard]] bool isInCall() const { return !m_active.empty(); }
    /// Returns how many times `definition` is on the call stack.
    [[nodiscard]] std::ptrdiff_t activationsOf(const Statement* definition) const;

private:
    std::size_t m_steps = 0; ///< The steps taken since the current allowance began.
    std::size_t m_allSteps = 0;
    int m_depth = 0;
    std::vector<const Statement*> m_active; ///< The call stack, with the innermost function or template last.
};

} // namespace warplens
