#include "app/cli/invocation.hpp"

#include "app/files/files.hpp"
#include "core/figure/build_figure.hpp"
#include "core/figure/selection.hpp"

#include <iostream>

namespace warplens {

void Invocation::readInputs() {
    if (arguments.input) {
        input = openInput(*arguments.input);
        if (input.container != Container::Picture &&
            (isSameFile(*arguments.input, arguments.output) || isSameFile(*arguments.input, arguments.screenshot))) {
            throw InputError("the picture would overwrite its own input", "give it another name");
        }
    }
    const auto overlay = [](std::string& saved, const std::string& given) { saved = given.empty() ? saved : given; };
    Document& document = input.document;
    EvaluationOptions& options = document.recipe.options;
    const EvaluationOptions& given = arguments.evaluation;
    options.dialect = given.dialect ? given.dialect : options.dialect;
    options.definitions.insert(options.definitions.end(), given.definitions.begin(), given.definitions.end());
    if (arguments.thread) {
        define(options, threadName, std::to_string(*arguments.thread));
    }
    overlay(options.select, given.select);
    overlay(document.recipe.tile, arguments.tile);
    overlay(document.recipe.atom, arguments.atom);
    if (arguments.route != RouteText()) {
        document.recipe.route = arguments.route;
    }
    if (!arguments.slice.empty()) {
        document.recipe.slice = parseSlice(arguments.slice);
    }
    document.colourBy = arguments.colourBy.value_or(document.colourBy);
    document.palette = arguments.palette.value_or(document.palette);
    if (arguments.focus) {
        document.focus = Focus(*arguments.focus);
    }
    if (arguments.against) {
        Opened other = openInput(*arguments.against);
        if (other.container == Container::Source) {
            other.document.recipe.tile = document.recipe.tile;
            other.document.recipe.options.definitions = options.definitions;
        }
        document.pinned = std::move(other.document.recipe);
    }
}

Evaluation Invocation::evaluateInput() const {
    return evaluate(recipe().source, catalogue, recipe().options);
}

Figure Invocation::figureOf(const Evaluation& evaluation, const Recipe& recipe) const {
    return buildFigure(
        evaluation,
        {recipe.tile.empty() ? std::nullopt : std::optional(parseTile(recipe.tile)), recipe.atom, recipe.slice},
        catalogue);
}

WorkerOptions Invocation::workerOptions(const WorkerOptions& stored) const {
    // Another worker has other GPUs.
    const bool isStored = arguments.worker.empty();
    return {isStored ? stored.command : arguments.worker, arguments.timeoutSeconds.value_or(stored.timeoutSeconds),
            arguments.device.value_or(isStored ? stored.device : 0)};
}

Selection Invocation::selectionIn(const Figure& figure, bool followsThread) const {
    Selection selection = arguments.thread ? Selection() : carriedOver(input.document.selection, figure);
    if (!arguments.at.empty() && !figure.grids.empty()) {
        selection = selectCell(figure, parseCell(figure, arguments.at));
    }
    // A layout has no threads to pick out, but may be that thread's own.
    if (arguments.thread && (!followsThread || lastThread(figure) >= 0)) {
        requireThread(figure, *arguments.thread);
        selection.thread = static_cast<std::int32_t>(*arguments.thread);
    }
    return selection.empty() ? Selection{{}, figure.sliceThread} : selection;
}

void Invocation::warn(std::span<const Diagnostic> warnings) const {
    for (const Diagnostic& warning : warnings) {
        std::cerr << render(warning, "warning", recipe().source);
    }
}

} // namespace warplens
