#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/cute/atoms/recognition.hpp"
#include "core/document/study_choices.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/common/recipe.hpp"
#include "core/views/layout/layout_figure.hpp"
#include "core/views/value/build_figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace warplens {
namespace {

bool lists(const Outline& outline, const std::string& name) {
    return std::ranges::count(outline.names, name, &NamedValue::name) > 0;
}

/// Where a header happens to end with a number, or with a step that is not understood, its last layout is drawn.
std::string nameInPlaceOfLast(const Outline& outline) {
    const auto isWorthDrawing = [](const NamedValue& named) {
        return named.value && hasPicture(*named.value) && named.value->get<IntTuple>() == nullptr;
    };
    if (!outline.endsInside || !outline.subject || isWorthDrawing(outline.names[*outline.subject]) ||
        !outline.names[*outline.subject].missing.empty()) {
        return {};
    }
    std::string last;
    for (const NamedValue& named : outline.names) {
        last = isWorthDrawing(named) ? named.name : last;
    }
    return last;
}

/// Sets the reading's outline, and the recipe's `select` to what is drawn.
void readOutline(Result& result, Recipe& recipe, Change change, const Outline* before, Evaluator& evaluator) {
    std::string& select = recipe.options.select;
    Outline outline = evaluator.outline();
    if (change == Change::Edit && before != nullptr && lists(*before, select) && !lists(outline, select)) {
        result.select = select = "";
        evaluator.choose(select);
        outline = evaluator.outline();
    }
    select = select.empty() ? nameInPlaceOfLast(outline) : select;
    result.subjectName =
        select.empty() && outline.endsInside && outline.subject ? outline.names[*outline.subject].name : select;
    result.outline = std::make_shared<const Outline>(std::move(outline));
    evaluator.choose(select);
}

/// The findings stay even if they have no figure, since one of their fixes may be the way out.
void readStudy(Result& result, Recipe recipe, const Findings& before, const Catalogue& catalogue) {
    result.candidates.clear();
    result.acceptsTile = false;
    result.findings = findingsOf(recipe.study, recipe.source, recipe.options, catalogue, before);
    result.figure = std::make_shared<const Figure>(figureOf(result.findings, recipe.study, catalogue));
    result.sliceExtents.clear();
    result.identity = result.findings.identity;
    result.subject.reset();
    result.recipe = std::move(recipe);
}

/// The choices on offer follow the source even if the figure then fails, since one of them may be the cause.
void readSubject(Result& result, Recipe recipe, Evaluation evaluation, Change change, const Catalogue& catalogue) {
    const auto* const atom = evaluation.subject.get<MmaAtom>();
    const Recognition recognition =
        atom != nullptr && !atom->instruction ? recognise(atom->layouts, catalogue) : Recognition();
    result.candidates = recognition.candidates;
    if (change == Change::Edit || (change == Change::Opened && recipe.atom.empty())) {
        recipe.atom = atomToOffer(recognition, recipe.atom.empty() ? result.recipe.atom : recipe.atom);
    }
    const auto* const layout = evaluation.subject.get<ComposedLayout>();
    result.acceptsTile = layout != nullptr && layout->layout.rank() == 2 && !layout->swizzling;
    recipe.tile = result.acceptsTile ? trimmed(recipe.tile) : "";
    const std::vector<std::int64_t> extents = sliceExtents(evaluation.subject);
    if (change == Change::Edit && extents != result.sliceExtents) {
        recipe.slice.clear();
    }
    recipe.slice.resize(extents.size());
    std::ranges::transform(recipe.slice, extents, recipe.slice.begin(), [](std::int64_t at, std::int64_t extent) {
        return std::max<std::int64_t>(0, std::min(at, extent - 1));
    });

    const FigureOptions options{recipe.tile.empty() ? std::nullopt : std::optional(parseTile(recipe.tile)), recipe.atom,
                                recipe.slice};
    Figure figure = buildFigure(evaluation, options, catalogue);
    if (figure.grids.empty() && change != Change::Opened && result.figure && !result.figure->grids.empty()) {
        result.isPictureless = true;
        throw InputError(fmt::format("The value is {}, and {}.", figure.title, figure.subtitle));
    }
    result.figure = std::make_shared<const Figure>(std::move(figure));
    result.sliceExtents = result.figure->slice.empty() ? std::vector<std::int64_t>() : extents;
    result.identity = result.figure->title + recipe.atom + toString(evaluation.subject);
    result.subject = std::move(evaluation.subject);
    result.recipe = std::move(recipe);
}

void read(Result& result, Recipe recipe, Change change, const Catalogue& catalogue) {
    const std::shared_ptr<const Outline> outline = std::exchange(result.outline, nullptr);
    const Findings findings = std::exchange(result.findings, {});
    result.select = recipe.options.select;
    result.study = recipe.study;
    const std::string source = recipe.source; // The evaluator outlives the recipe.
    Evaluator evaluator(source, catalogue, recipe.options);
    readOutline(result, recipe, change, outline.get(), evaluator);
    if (recipe.study.kind == Study::Kind::None) {
        readSubject(result, std::move(recipe), evaluator.subject(), change, catalogue);
    } else {
        result.study = recipe.study = withGuesses(std::move(recipe.study), *result.outline);
        readStudy(result, std::move(recipe), findings, catalogue);
        result.study = result.recipe.study;
    }
}

} // namespace

Result reread(Result previous, Recipe recipe, Change change, const Catalogue& catalogue) {
    if (trimmed(recipe.source).empty() && !previous.figure && recipe.study.kind == Study::Kind::None) {
        return {.study = recipe.study}; // Nothing has been typed yet, which is no mistake.
    }
    try {
        previous.isPictureless = false;
        read(previous, std::move(recipe), change, catalogue);
        previous.error.reset();
    } catch (const Cancelled&) {
        throw;
    } catch (const InputError& error) {
        previous.error = error.diagnostic();
    } catch (const std::exception& error) {
        previous.error = describeFailure(error); // The user's text must outlive any mistake of ours.
    }
    return previous;
}

} // namespace warplens
