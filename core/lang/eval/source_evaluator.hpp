#pragma once

#include "core/lang/eval/evaluator.hpp"

namespace warplens {

/// What an Evaluator leaves to the source's language. The methods are those of Evaluator.
class SourceEvaluator {
public:
    SourceEvaluator() = default;
    SourceEvaluator(const SourceEvaluator&) = delete;
    SourceEvaluator& operator=(const SourceEvaluator&) = delete;
    virtual ~SourceEvaluator() = default;

    virtual void choose(const std::string& name) = 0;
    virtual Evaluation subject() = 0;
    virtual void requireSound() = 0;
    virtual Outline outline() = 0;
};

/// For C++, Python and what CuTe prints.
[[nodiscard]] std::unique_ptr<SourceEvaluator> evaluatorOfCode(std::string_view source, const Catalogue& catalogue,
                                                               const EvaluationOptions& options);

[[nodiscard]] std::unique_ptr<SourceEvaluator> evaluatorOfTtgir(std::string_view source,
                                                                const EvaluationOptions& options);

/// The `NAME` of `NAME=VALUE`.
[[nodiscard]] std::string_view definedName(std::string_view definition);

} // namespace warplens
