#pragma once

#include "app/cli/arguments.hpp"
#include "app/platform/process/worker_process.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/document/containers.hpp"
#include "core/document/pipeline.hpp"

#include <span>
#include <string>

namespace warplens {

/// What every command starts from, and the steps that several of them share.
struct Invocation {
    Arguments arguments;
    Opened input; ///< What INPUT holds, with the options laid over it.
    Catalogue catalogue;

    /// Reads INPUT and `--against`.
    void readInputs();

    [[nodiscard]] const Recipe& recipe() const { return input.document.recipe; }
    /// Runs the pipeline, with its progress on a terminal. Throws InputError and ToolError.
    [[nodiscard]] Result draw(const Recipe& recipe) const { return run(recipe, true); }
    /// Runs the pipeline as far as the analysis, and draws no figure.
    [[nodiscard]] Result analyse(const Recipe& recipe) const { return run(recipe, false); }
    [[nodiscard]] Tools tools() const;
    /// The worker's options from the command line, with `stored` for those that were not given.
    [[nodiscard]] WorkerOptions workerOptions(const WorkerOptions& stored = {}) const;
    /// The selection of `--at` and `--thread`, or else the document's. Throws InputError if the figure lacks it.
    [[nodiscard]] Selection selectionIn(const Figure& figure, bool followsThread) const;

    void warn(std::span<const Diagnostic> warnings) const;

    /// The one way in which a command writes a file. Throws InputError, also if that is a file which it has read.
    static void writeResult(const std::string& path, std::string_view bytes);

private:
    [[nodiscard]] Result run(const Recipe& recipe, bool wantsFigure) const;
};

} // namespace warplens
