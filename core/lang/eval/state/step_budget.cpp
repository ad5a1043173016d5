#include "core/lang/eval/state/step_budget.hpp"

#include "core/base/cancellation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxSteps = 500'000;
/// Bindings and scopes are never freed during an evaluation, so this limit also bounds its memory.
constexpr std::size_t maxAllSteps = 4 * maxSteps;
constexpr int maxDepth = 1200;

} // namespace

void StepBudget::step(Span span, std::size_t cost) {
    throwIfCancelled();
    m_steps += cost;
    m_allSteps += cost;
    if (m_steps > maxSteps || m_allSteps > maxAllSteps) {
        throw LimitError(span,
                         fmt::format("evaluating this takes more than the limit of {} steps",
                                     m_steps > maxSteps ? maxSteps : maxAllSteps),
                         "a loop or a recursion may never end");
    }
    if (m_depth > maxDepth || m_active.size() > maxNesting) {
        throw LimitError(span, fmt::format("calls and templates are nested deeper than the limit of {}", maxNesting),
                         "the recursion may never end");
    }
}

Term StepBudget::withOwnLimit(Span span, const std::function<Term()>& work) {
    const Scoped steps(m_steps, 0);
    return attempt(span, work);
}

std::ptrdiff_t StepBudget::activationsOf(const Statement* definition) const {
    return std::ranges::count(m_active, definition);
}

} // namespace warplens
