#include "core/views/value/value_view.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/recognition.hpp"
#include "core/lang/editing/name_at.hpp"
#include "core/views/common/compiler_answer.hpp"
#include "core/views/copy/tensor_map_figure.hpp"
#include "core/views/layout/layout_figure.hpp"
#include "core/views/value/build_figure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Notes which choices the value offers, and drops or clamps those of the recipe that do not apply.
void adaptChoices(ValueAnalysis& analysis, ViewJob& job, const ValueAnalysis* earlier) {
    Recipe& recipe = job.request.recipe;
    const Occasion occasion = job.request.occasion;
    const Value& subject = analysis.evaluation.subject;
    const auto* const atom = subject.get<MmaAtom>();
    const Recognition recognition =
        atom != nullptr && !atom->instruction ? recognise(atom->layouts, job.tools.catalogue) : Recognition();
    analysis.candidates = recognition.candidates;
    if (occasion == Occasion::Edit || (occasion == Occasion::Opened && recipe.atom.empty())) {
        recipe.atom = atomToOffer(recognition, recipe.atom.empty() ? job.result.recipe.atom : recipe.atom);
    }

    const auto* const layout = subject.get<ComposedLayout>();
    analysis.acceptsTile = layout != nullptr && layout->layout.rank() == 2 && !layout->swizzling;
    recipe.tile = analysis.acceptsTile ? trimmed(recipe.tile) : "";

    analysis.sliceExtents = sliceExtents(subject);
    if (occasion == Occasion::Edit && (earlier == nullptr || analysis.sliceExtents != earlier->sliceExtents)) {
        recipe.slice.clear();
    }
    recipe.slice.resize(analysis.sliceExtents.size());
    for (std::size_t mode = 0; mode < recipe.slice.size(); ++mode) {
        recipe.slice[mode] = std::max<std::int64_t>(0, std::min(recipe.slice[mode], analysis.sliceExtents[mode] - 1));
    }
    const TensorMap* const map = tensorMapOf(subject);
    analysis.identity = recipe.atom + (map != nullptr ? toString(*map) : toString(subject));
}

void analyseValue(ViewJob& job) {
    const Recipe& recipe = job.request.recipe;
    const auto earlier = std::dynamic_pointer_cast<const ValueAnalysis>(job.earlier);
    job.result.analysis = earlier; // The choices stay on offer while the source is half typed.
    const auto evaluated = [&](const EvaluationOptions& options) {
        return job.evaluator != nullptr ? job.evaluator->subject()
                                        : evaluate(recipe.source, job.tools.catalogue, options);
    };
    const auto analysis = std::make_shared<ValueAnalysis>(
        evaluateOrAskCompiler(evaluated, job.evaluationOptions(), recipe.options.select, recipe, job.tools));
    if (!job.isCommand()) {
        adaptChoices(*analysis, job, earlier.get());
    }
    job.result.analysis = analysis;
}

/// If a `?` in the value stops the figure, the error names the run-time variables that need values.
Figure figureOrRemedies(const Evaluation& evaluation, const FigureOptions& options, const Catalogue& catalogue) {
    try {
        return buildFigure(evaluation, options, catalogue);
    } catch (const InputError& error) {
        Setting definitions;
        for (const Diagnostic& warning : evaluation.warnings) {
            for (const Setting& remedy : warning.remedies) {
                std::ranges::copy_if(
                    remedy.values, std::back_inserter(definitions.values), [&](const std::string& value) {
                        return value.ends_with("=…") && std::ranges::count(definitions.values, value) == 0;
                    });
            }
        }
        if (definitions.values.empty() || toString(evaluation.subject).find('?') == std::string::npos) {
            throw;
        }
        throw InputError(Diagnostic{error.diagnostic().message, "give values", error.diagnostic().span, {definitions}});
    }
}

Figure drawValue(ViewJob& job) {
    const Recipe& recipe = job.request.recipe;
    Result& result = job.result;
    auto analysis = std::make_shared<ValueAnalysis>(*result.analysisAs<ValueAnalysis>());
    const FigureOptions options{recipe.tile.empty() ? std::nullopt : std::optional(parseTile(recipe.tile)), recipe.atom,
                                recipe.slice};
    Figure figure = figureOrRemedies(analysis->evaluation, options, job.tools.catalogue);
    if (figure.grids.empty() && job.request.occasion < Occasion::Opened && result.figure &&
        !result.figure->grids.empty()) {
        result.isPictureless = true;
        result.analysis = std::dynamic_pointer_cast<const ValueAnalysis>(job.earlier);
        throw InputError(fmt::format("The value is {}, and {}.", figure.title, figure.subtitle));
    }
    analysis->identity += figure.title; // It names the instruction, which a printed value leaves out.
    result.analysis = std::move(analysis);
    if (!result.subjectName.empty() && !figure.grids.empty()) {
        figure.title = fmt::format("{} · {}", shortened(ownerAndWord(result.subjectName).second, 40), figure.title);
    }
    return figure;
}

} // namespace

constexpr ViewType valueView{.name = defaultView,
                             .title = "Figure",
                             .summary = "Figure draws a layout, an MMA or a copy of the source.",
                             .analyse = analyseValue,
                             .draw = drawValue};

} // namespace warplens
