#pragma once

#include "app/cli/arguments.hpp"
#include "app/process/worker_process.hpp"
#include "core/atoms/catalogue.hpp"
#include "core/figure/build_figure.hpp"

#include <span>
#include <string>

namespace warplens {

/// What every command starts from, and the steps that several of them share.
struct Invocation {
    Arguments arguments;
    std::string source; ///< The text of INPUT.
    Catalogue catalogue;

    [[nodiscard]] Evaluation evaluateInput() const;
    [[nodiscard]] FigureOptions figureOptions() const;
    [[nodiscard]] WorkerOptions workerOptions() const;
    /// From `--at` and `--thread`. Throws InputError if the figure has no such cell or thread.
    [[nodiscard]] Selection selectionIn(const Figure& figure) const;

    void warn(std::span<const Diagnostic> warnings) const;
};

} // namespace warplens
