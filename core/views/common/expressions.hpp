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

    /// A text that is equal for two runs whose expressions have had the same values.
    std::string identity;
    /// The expressions' warnings. They have no spans, since an analysis outlives edits to the source.
    std::vector<Diagnostic> warnings;

private:
    const ViewJob& m_job;
};

} // namespace warplens
