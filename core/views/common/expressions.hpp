#pragma once

#include "core/views/common/view_type.hpp"

namespace warplens {

/// The names whose values pass `fits`, in the order of the source.
[[nodiscard]] std::vector<std::string> namesThatFit(const Outline& outline, bool (*fits)(const Value&));

/// Evaluates the expressions among a view's options, with the source's names in scope.
class Expressions {
public:
    explicit Expressions(const ViewJob& job) : m_job(job) {}

    /// Throws InputError.
    [[nodiscard]] Value valueOf(const std::string& expression, const Expectation& expected);

    /// Equal if the expressions so far came to the same values.
    std::string identity;
    /// They have no spans, which would go stale, since an analysis outlives edits.
    std::vector<Diagnostic> warnings;

private:
    const ViewJob& m_job;
};

} // namespace warplens
