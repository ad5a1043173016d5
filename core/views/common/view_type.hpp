#pragma once

#include "core/kernel/compiler/compilation.hpp"
#include "core/views/common/result.hpp"

#include <functional>

namespace warplens {

/// What the pipeline needs from outside the core.
struct Tools {
    const Catalogue& catalogue;
    compiler::Compile compile; ///< Only a trace needs it. It is called from two threads at once.
    ReadText readText;
    ReadData readData;
    std::function<void(double share)> progress;
    /// If true, a trace may come before its costs, and asking again adds them. `compile` is then called even later.
    bool defersCosts = false;
    /// If set, it takes over what the work no longer needs, so that freeing that can wait until the result is shown.
    std::function<void(std::shared_ptr<const void>)> discard;
};

/// Why a result is wanted. Each of the first three includes those before it.
enum class Occasion : std::uint8_t {
    Choice,  ///< The user has changed a choice in the window.
    Edit,    ///< The source was edited, so choices stay only as far as they still apply.
    Opened,  ///< The window shows another recipe altogether.
    Command, ///< A command asks. Nothing is guessed, and a choice that does not apply is an error.
};

struct PipelineRequest {
    Recipe recipe;
    Occasion occasion = Occasion::Command;
    /// Options for this request alone, which are never saved, such as the finding of a trace to go to.
    ViewOptions once;
    bool wantsFigure = true; ///< If this is false, the work ends with the analysis.
};

/// One run of the pipeline, as a view sees it.
struct ViewJob {
    /// The view may change its recipe, to drop or clamp choices that do not apply.
    PipelineRequest request;
    const Tools& tools;
    /// At the start it holds the previous figure and error. The view puts its analysis here.
    Result& result;
    std::shared_ptr<const Analysis> earlier; ///< The last result's analysis, which may be of another view.
    Evaluator* evaluator = nullptr;          ///< The source's evaluator, if the pipeline has made one.

    std::shared_ptr<ProjectFiles> project;  ///< The headers and modules that the source can reach.
    std::optional<CompilerAnswers> answers; ///< Those of the real compiler, if the pipeline has asked it.

    /// The options with which to evaluate the recipe's source.
    [[nodiscard]] EvaluationOptions evaluationOptions() const {
        EvaluationOptions options = request.recipe.options;
        options.project = project;
        options.modules = result.modules;
        options.answers = answers;
        return options;
    }
    [[nodiscard]] bool isCommand() const { return request.occasion == Occasion::Command; }
};

/// One way to look at a source. `core/views/view_table.cpp` lists them all.
struct ViewType {
    std::string_view name;    ///< Its name for `--view` and in documents.
    std::string_view title;   ///< Its name in the window's mode bar.
    std::string_view summary; ///< A sentence that says what it is for.
    const OptionsType* options = nullptr;
    bool listsNames = true; ///< The window evaluates all names of the source, for the user to choose among.

    // Both throw InputError, ToolError or Cancelled.

    /// Sets the result's analysis. It should reuse the earlier one if that still applies.
    void (*analyse)(ViewJob& job) = nullptr;
    Figure (*draw)(ViewJob& job) = nullptr;
};

} // namespace warplens
