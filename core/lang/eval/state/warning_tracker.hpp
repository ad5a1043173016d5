#pragma once

#include "core/base/scoped.hpp"
#include "core/lang/eval/terms/scope.hpp"

#include <map>

namespace warplens {

/// A value or a failure, with the warnings that apply to it.
struct EvaluatedTerm {
    Term term;
    std::vector<Diagnostic> warnings;
    bool followsThread = false; ///< The value depends on the selected thread.
};

/// Tracks which warnings the value that is being computed depends on, so that each result shows only its own.
///
/// This is taint tracking: a binding stores the warnings that were current when it got its value, and reading the
/// binding makes them current again. Dependence on the selected thread is tracked in the same way.
class WarningTracker {
public:
    explicit WarningTracker(const Program& program);

    /// Makes the current value depend on `warning`.
    void add(Diagnostic warning);
    /// Does the same for a warning that is known by its id. The id of an Assumption is its index in the program.
    void add(std::uint32_t id);
    void add(const WarningIds& ids);
    /// Notes that the current value was computed with `?` in place of the run-time integer that `failure` stands for.
    void addUnknown(const Failure& failure);
    void addThreadDependence();
    [[nodiscard]] bool dependsOnThread() const;

    [[nodiscard]] const WarningIds& current() const { return m_current; }
    void restore(WarningIds ids) { m_current = std::move(ids); }
    /// Replaces the current warnings by `ids` until the returned object is destroyed.
    [[nodiscard]] Scoped<WarningIds> isolate(WarningIds ids = {}) { return {m_current, std::move(ids)}; }

    /// Pairs `term` with the current warnings. A value that depends on a doubtful `#if` becomes a failure. So does one
    /// that still shows a `?`, unless that stands for an input which the user may give.
    [[nodiscard]] EvaluatedTerm answerWith(Term term) const;

private:
    [[nodiscard]] bool isDoubtful(std::uint32_t id) const;

    const Program& m_program;
    std::vector<Diagnostic> m_all;                                      ///< Every warning so far, indexed by its id.
    std::map<std::pair<std::size_t, std::string>, std::uint32_t> m_ids; ///< The id for each position and message.
    std::map<std::uint32_t, Failure> m_unknowns; ///< The failures behind the warnings that addUnknown() made.
    WarningIds m_current;
};

} // namespace warplens
