#pragma once

#include "core/figure/model/figure.hpp"
#include "core/views/common/recipe.hpp"
#include "core/views/common/remark.hpp"

#include <memory>

namespace warplens {

/// What a view has worked out before it draws, such as the costs of copies or a trace. Each view has its own kind.
struct Analysis {
    Analysis() = default;
    Analysis(const Analysis&) = default;
    Analysis& operator=(const Analysis&) = default;
    virtual ~Analysis() = default;

    /// What to tell a user who asks a GPU to check an analysis for which there is no probe.
    [[nodiscard]] virtual Diagnostic whyNotVerifiable() const {
        return {"this view shows nothing that a GPU can check"};
    }

    std::string identity; ///< Equal for two analyses with the same answer.
};

/// The outcome of running the pipeline on a recipe.
struct Result {
    std::optional<Diagnostic> error;
    bool lacksTool = false; ///< The error is that a compiler is missing or has failed.
    /// The error says only that the value has no picture. A half-typed call is often such a value.
    bool isPictureless = false;

    std::shared_ptr<const Figure> figure; ///< While there is an error, this is the last good figure.
    Recipe recipe;                        ///< The recipe of that figure, with only the choices that applied to it.
    std::string identity;                 ///< Equal for two figures that make the same claim.
    /// The analysis is kept even if no figure could be drawn from it, since it may hold a fix for the error.
    std::shared_ptr<const Analysis> analysis;

    // These follow the latest source, even if that has no figure.
    std::shared_ptr<const Outline> outline;
    std::shared_ptr<const std::vector<Remark>> remarks; ///< Null if there are none.
    std::string subjectName;              ///< Which of its names is drawn, or would be. Empty for the last statement.
    std::string select;                   ///< The recipe's selection, unless an edit has taken that name away.
    ViewOptions viewOptions;              ///< The recipe's, with guesses for what it left open.
    std::shared_ptr<ModuleCache> modules; ///< The modules that it imports, kept parsed for the next edit.

    /// Null if the analysis is of another kind, or there is none.
    template <class Kind>
    [[nodiscard]] const Kind* analysisAs() const {
        return dynamic_cast<const Kind*>(analysis.get());
    }
};

} // namespace warplens
