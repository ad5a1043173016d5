#include "app/cli/invocation.hpp"

#include "app/cli/trace_options.hpp"
#include "app/cli/view_options.hpp"
#include "app/platform/files/files.hpp"
#include "app/platform/files/inputs.hpp"
#include "app/platform/files/standard_output.hpp"
#include "app/platform/process/kernel_compiler.hpp"
#include "core/figure/model/selection.hpp"
#include "core/kernel/frontend/source_file.hpp"
#include "core/linear/shape.hpp"
#include "core/views/value/build_figure.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <iostream>

namespace warplens {

namespace {

/// Shows how far a trace has come, once it has taken a second, if the errors go to a terminal.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (m_hasShown) {
            showProgress("");
        }
    }

    void show(double share) {
        if (m_isTerminal && Clock::now() > m_next) {
            m_next = Clock::now() + std::chrono::milliseconds(200);
            showProgress(fmt::format("{:.0f}% traced", 100 * share));
            m_hasShown = true;
        }
    }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point m_next = Clock::now() + std::chrono::seconds(1);
    bool m_isTerminal = isatty(STDERR_FILENO) != 0;
    bool m_hasShown = false;
};

/// True if the result is no figure because the source is a kernel, and no launch was given.
bool lacksLaunch(const Result& result, const Recipe& recipe) {
    const bool isBare = result.error ? recipe.options.select.empty() : result.figure && result.figure->grids.empty();
    return recipe.view == defaultView && isBare && frontend::isPlainKernel(recipe.source);
}

void addIncludeFolders(TracePlan& plan, const std::vector<std::string>& given) {
    for (const std::string& folder : given) {
        plan.includeFolders.push_back(std::filesystem::absolute(folder));
        plan.access.allowedFolders.push_back(plan.includeFolders.back());
    }
}

} // namespace

void Invocation::readInputs() {
    if (arguments.input) {
        input = openInput(*arguments.input, arguments.isTrusted);
    }
    Document& document = input.document;
    EvaluationOptions& options = document.recipe.options;
    const EvaluationOptions& given = arguments.evaluation;
    options.dialect = given.dialect ? given.dialect : options.dialect;
    options.definitions.insert(options.definitions.end(), given.definitions.begin(), given.definitions.end());
    options.architecture = arguments.architecture.value_or(options.architecture);
    if (!arguments.shape.empty()) {
        define(options, linear::shapeName, linear::shapeText(linear::parseShape(arguments.shape)));
    }
    overlay(options.select, given.select);
    document.recipe.asksCompiler = arguments.asksCompiler;
    overlay(document.recipe.tile, arguments.tile);
    overlay(document.recipe.atom, arguments.atom);
    const bool isOfPlace = !arguments.step.empty() || !arguments.inBlock.empty() || arguments.line || arguments.reach ||
                           arguments.labels || arguments.showsWhole || arguments.thread;
    if ((arguments.command == Command::Code || isOfPlace) && frontend::isPlainKernel(document.recipe.source)) {
        document.recipe.view = traceView.name;
    }
    overlayView(document.recipe, arguments);
    if (arguments.thread && !isTrace(document.recipe)) {
        define(options, threadName, std::to_string(*arguments.thread));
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
        Opened other = openInput(*arguments.against, arguments.isTrusted);
        if (other.kind == FileKind::Source) {
            other.document.recipe.tile = document.recipe.tile;
            other.document.recipe.options.definitions = options.definitions;
            other.document.recipe.options.architecture = options.architecture;
        }
        document.pinned = std::move(other.document.recipe);
        input.isPinnedForeign = true;
    }
    addIncludeFolders(document.recipe.plan, arguments.includeFolders);
    if (document.pinned) {
        addIncludeFolders(document.pinned->plan, arguments.includeFolders);
    }
    // Headers come later, but this much need not wait for a long measurement.
    for (const std::string& output : {arguments.output, arguments.screenshot, arguments.record}) {
        requireNotAnInput(output == "-" ? "" : output);
    }
}

Result Invocation::run(const Recipe& recipe, bool wantsFigure) const {
    requireOptions(recipe);
    PipelineRequest request{.recipe = recipe, .wantsFigure = wantsFigure};
    request.once.set(targetOf(arguments));
    ProgressLine progress;
    Tools own = tools();
    own.progress = [&](double share) { progress.show(share); };
    own.defersCosts = arguments.command == Command::Trace && !arguments.json && !arguments.verify;
    Result result = resultOf(std::move(request), own);
    if (lacksLaunch(result, recipe)) {
        throw InputError("this is a kernel, and its picture is that of a launch",
                         "give --grid, --block and --arg as for `warplens trace`, or for SYCL --global");
    }
    requireSameSteps(recipe.viewOptions.get<BanksOptions>(), result.viewOptions.get<BanksOptions>());
    return orThrow(std::move(result));
}

Tools Invocation::tools() const {
    return {catalogue, compileKernel, readText, readData};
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
    if (arguments.thread && (!followsThread || std::ranges::any_of(listedGrids(figure), &Grid::ownership))) {
        requireThread(figure, *arguments.thread);
        selection.thread = static_cast<std::int32_t>(*arguments.thread);
    }
    return selection.empty() ? Selection{{}, figure.sliceThread} : selection;
}

void Invocation::writeResult(const std::string& path, std::string_view bytes) {
    requireNotAnInput(path);
    writeFile(path, bytes);
}

void Invocation::warn(std::span<const Diagnostic> warnings) const {
    for (const Diagnostic& warning : warnings) {
        std::cerr << render(warning, "warning", recipe().source);
    }
}

} // namespace warplens
