#pragma once

#include "core/lang/eval/state/heap.hpp"
#include "core/lang/eval/state/name_listing.hpp"
#include "core/lang/eval/state/step_budget.hpp"
#include "core/lang/eval/state/warning_tracker.hpp"

#include <set>

namespace warplens {

class Interpreter;

/// Says where execution goes on after a statement.
enum class Flow : std::uint8_t { Next, Break, Continue, Return };

/// The state of the function that is running, or of the program outside all functions.
struct CallFrame {
    std::optional<Term> result;
    bool runsLoops = true;          ///< If this is false, each loop is entered only once, to list its names.
    bool assertionsAreFatal = true; ///< A false assertion here would stop a compiler.
    bool isOutermost = false;
    bool isTraced = false;     ///< The function has a decorator that traces it, or is called from one that has.
    std::optional<Term> doubt; ///< This is set while statements run speculatively. It says why they may not really run.
    std::optional<Term> exit;  ///< This says why it is not known whether the innermost loop goes on.
    /// The names and members that the surrounding loops write, of which only the first iteration runs.
    std::set<std::string> varying;
    std::optional<Term> laterIterations; ///< Why the further iterations of the innermost such loop do not run.
    std::optional<Time> mayHaveReturned; ///< From this time on, it is not known whether the function is still running.
    bool mayBeDiscarded =
        false; ///< The running statements are under an undecided `if constexpr`, so they may not be compiled.
};

/// Runs branches, loops, jumps and the bodies of functions.
///
/// Where a condition has no value, the code that it controls runs speculatively: its names are listed, and whatever it
/// may have changed has no value afterwards.
class ControlFlow {
public:
    /// Says why a function's body runs.
    enum class Use : std::uint8_t { Call, Construction, Uninstantiated };

    explicit ControlFlow(Interpreter& interpreter);

    Flow block(std::span<const Statement> statements, Scope& scope);
    Flow branch(const Statement& statement, Scope& scope);
    Flow loop(const Statement& statement, Scope& scope);
    /// Runs a `return`, a `break` or a `continue`.
    Flow jump(const Statement& statement, Scope& scope);
    /// Runs the body of a function whose parameters are bound in `scope`, and returns its result.
    [[nodiscard]] Term runBody(const Statement& function, Scope& scope, Use use);
    /// Runs `work` for the names that it lists. Each older variable that it changes is then set to the failure `doubt`
    /// or, without one, back to its earlier value.
    void speculatively(const std::optional<Term>& doubt, const std::function<void()>& work);

    [[nodiscard]] const CallFrame& frame() const { return *m_frame; }
    /// Makes `frame` the current one until the returned object is destroyed.
    [[nodiscard]] Scoped<CallFrame*> enter(CallFrame& frame) { return {m_frame, &frame}; }
    /// Returns true while a listed loop is running. All its statements share one allowance of steps.
    [[nodiscard]] bool isLooping() const { return m_isLooping; }

private:
    Flow iterate(const Statement& statement, Scope& scope);
    void runBothBranches(const Statement& statement, const Term& condition, Scope& scope);
    void touchTargets(std::span<const Statement> statements, const Term& doubt, Scope& scope);
    void runFirstIteration(const Statement& statement, const Term& doubt, Scope& scope);

    Interpreter& m_interpreter;
    const Program& m_program;
    StepBudget& m_budget;
    WarningTracker& m_warnings;
    Heap& m_heap;
    NameListing& m_listing;
    CallFrame m_outermost{.isOutermost = true};
    CallFrame* m_frame = &m_outermost;
    bool m_isLooping = false;
};

/// Returns true if any of the statements, at any depth, is a `return` with a value.
[[nodiscard]] bool returnsValue(std::span<const Statement> statements);

} // namespace warplens
