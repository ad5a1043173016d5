#pragma once

#include "app/cli/arguments.hpp"
#include "app/platform/process/worker_process.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/document/containers.hpp"
#include "core/kernel/tracer/tracer.hpp"

#include <span>
#include <string>

namespace warplens {

/// A figure, and what it was made from: a value, or the findings of a study.
struct Drawing {
    std::shared_ptr<const Figure> figure;
    std::optional<Evaluation> evaluation;
    Findings findings;
    std::optional<TracePlan> plan; ///< Of a trace, with its headers and the place that is drawn.
};

/// What every command starts from, and the steps that several of them share.
struct Invocation {
    Arguments arguments;
    Opened input; ///< What INPUT holds, with the options laid over it.
    Catalogue catalogue;

    /// Reads INPUT and `--against`.
    void readInputs();

    [[nodiscard]] const Recipe& recipe() const { return input.document.recipe; }
    /// Unlike the window, this refuses choices that do not apply, and guesses nothing.
    [[nodiscard]] Drawing draw(const Recipe& recipe) const;
    [[nodiscard]] Findings findingsOf(const Recipe& recipe) const;
    /// It guesses nothing.
    [[nodiscard]] Tracer tracer() const;
    /// Those of the command line, laid over `stored`.
    [[nodiscard]] WorkerOptions workerOptions(const WorkerOptions& stored = {}) const;
    /// From `--at` and `--thread`, else from the document. Throws InputError if the figure has no such cell or thread.
    [[nodiscard]] Selection selectionIn(const Figure& figure, bool followsThread) const;

    void warn(std::span<const Diagnostic> warnings) const;

    /// The one way in which a command writes a file. Throws InputError, also if that is a file which it has read.
    static void writeResult(const std::string& path, std::string_view bytes);
};

} // namespace warplens
