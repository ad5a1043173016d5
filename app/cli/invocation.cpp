#include "app/cli/invocation.hpp"

#include "core/figure/selection.hpp"

#include <iostream>

namespace warplens {

Evaluation Invocation::evaluateInput() const {
    return evaluate(source, catalogue, arguments.evaluation);
}

FigureOptions Invocation::figureOptions() const {
    return {arguments.tile.empty() ? std::nullopt : std::optional(parseTile(arguments.tile)), arguments.atom,
            parseSlice(arguments.slice)};
}

WorkerOptions Invocation::workerOptions() const {
    return {arguments.worker, arguments.timeoutSeconds.value_or(WorkerOptions().timeoutSeconds)};
}

Selection Invocation::selectionIn(const Figure& figure) const {
    Selection selection = arguments.at.empty() || figure.grids.empty()
                              ? Selection{{}, figure.focus}
                              : selectCell(figure, parseCell(figure, arguments.at));
    if (arguments.thread) {
        requireThread(figure, *arguments.thread);
        selection.thread = static_cast<std::int32_t>(*arguments.thread);
    }
    return selection;
}

void Invocation::warn(std::span<const Diagnostic> warnings) const {
    for (const Diagnostic& warning : warnings) {
        std::cerr << render(warning, "warning", source);
    }
}

} // namespace warplens
