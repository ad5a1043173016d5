#include "app/cli/invocation.hpp"

#include "app/cli/trace_options.hpp"
#include "app/platform/files/files.hpp"
#include "app/platform/files/inputs.hpp"
#include "app/platform/process/kernel_compiler.hpp"
#include "core/figure/model/selection.hpp"
#include "core/kernel/frontend/source_file.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/trace/trace_figure.hpp"
#include "core/views/value/build_figure.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <iostream>

namespace warplens {

namespace {

void overlay(std::string& saved, const std::string& given) {
    saved = given.empty() ? saved : given;
}

Study::Kind viewOf(const Arguments& arguments, Study::Kind saved) {
    const Study& given = arguments.study;
    if (arguments.command == Command::Banks) {
        return Study::Kind::Banks;
    }
    if (arguments.command == Command::Compare || !given.from.empty() || !given.to.empty()) {
        return arguments.view.value_or(Study::Kind::Handover);
    }
    if (saved == Study::Kind::Trace || asksForTrace(arguments)) {
        return arguments.view.value_or(arguments.evaluation.select.empty() ? Study::Kind::Trace : Study::Kind::None);
    }
    const bool isAboutMemory = given.seeksFixes || given.preview > 0 || !given.gmem.empty() || !arguments.step.empty();
    if (isAboutMemory && saved != Study::Kind::Way) {
        return arguments.view.value_or(Study::Kind::Banks);
    }
    return arguments.view.value_or(arguments.evaluation.select.empty() ? saved : Study::Kind::None);
}

/// `--smem` and `--copy` are a study's if there is one, and otherwise the route of a verification.
void overlayStudy(Recipe& recipe, const Arguments& arguments) {
    Study& study = recipe.study;
    const auto& [layouts, copies] = arguments.route;
    study.kind = viewOf(arguments, study.kind);
    if (study.kind == Study::Kind::None) {
        recipe.route = arguments.route != RouteText() ? arguments.route : recipe.route;
        return;
    }
    if (study.kind == Study::Kind::Trace) {
        overlayPlan(recipe.plan, arguments);
        return;
    }
    if (layouts.size() > 1) {
        throw InputError("banks are counted on one shared-memory layout at a time");
    }
    overlay(study.smem, layouts.empty() ? "" : layouts.front());
    overlay(study.gmem, arguments.study.gmem);
    overlay(study.from, arguments.study.from);
    overlay(study.to, arguments.study.to);
    study.copies = copies.empty() ? study.copies : copies;
    study.preview = arguments.study.preview > 0 ? arguments.study.preview : study.preview;
    study.seeksFixes = study.seeksFixes || arguments.study.seeksFixes || study.preview > 0;
    if (!arguments.step.empty()) {
        parseStep(study, arguments.step);
    }
}

/// `drawn` has been cut down to what there is.
void requireSameSteps(const Study& asked, const Study& drawn) {
    if (asked.preview != drawn.preview) {
        throw InputError(fmt::format("there is no fix {}", asked.preview), "`warplens banks --fix` lists them");
    }
    for (const auto& [name, step] : {std::pair("copy", &Study::copy),
                                     {"warp", &Study::warp},
                                     {"instruction", &Study::instruction},
                                     {"phase", &Study::phase}}) {
        if (asked.*step != drawn.*step) {
            throw InputError(fmt::format("there is no {} {}", name, (asked.*step).value_or(0)),
                             fmt::format("they run from 0 to {}", (drawn.*step).value_or(0)));
        }
    }
}

Drawing drawingOfSubject(const Recipe& recipe, const Catalogue& catalogue) {
    try {
        Evaluation evaluation = evaluate(recipe.source, catalogue, recipe.options);
        const FigureOptions options{recipe.tile.empty() ? std::nullopt : std::optional(parseTile(recipe.tile)),
                                    recipe.atom, recipe.slice};
        auto figure = std::make_shared<const Figure>(buildFigure(evaluation, options, catalogue));
        if (!figure->grids.empty() || !frontend::isPlainKernel(recipe.source)) {
            return {std::move(figure), std::move(evaluation)};
        }
    } catch (const InputError&) {
        if (!recipe.options.select.empty() || !frontend::isPlainKernel(recipe.source)) {
            throw;
        }
    }
    throw InputError("this is a kernel, and its picture is that of a launch",
                     "give --grid, --block and --arg as for `warplens trace`, or for SYCL --global");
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
    overlay(options.select, given.select);
    overlay(document.recipe.tile, arguments.tile);
    overlay(document.recipe.atom, arguments.atom);
    const bool isOfPlace = !arguments.step.empty() || !arguments.inBlock.empty() || arguments.line || arguments.reach ||
                           arguments.labels || arguments.showsWhole || arguments.thread;
    if ((arguments.command == Command::Code || isOfPlace) && frontend::isPlainKernel(document.recipe.source)) {
        document.recipe.study.kind = Study::Kind::Trace;
    }
    overlayStudy(document.recipe, arguments);
    if (arguments.thread && document.recipe.study.kind != Study::Kind::Trace) {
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
        }
        document.pinned = std::move(other.document.recipe);
        input.isPinnedForeign = true;
    }
    for (const std::string& folder : arguments.includeFolders) {
        document.recipe.plan.access.allowedFolders.push_back(std::filesystem::absolute(folder));
        if (document.pinned) {
            document.pinned->plan.access.allowedFolders.push_back(std::filesystem::absolute(folder));
        }
    }
    // Headers come later, but this much need not wait for a long measurement.
    for (const std::string& output : {arguments.output, arguments.screenshot, arguments.record}) {
        requireNotAnInput(output == "-" ? "" : output);
    }
}

Findings Invocation::findingsOf(const Recipe& recipe) const {
    const Study& study = recipe.study;
    if (study.kind == Study::Kind::Handover && (study.from.empty() || study.to.empty())) {
        throw InputError("a comparison needs --from and --to");
    }
    if (study.kind != Study::Kind::Handover && (study.copies.empty() || (study.smem.empty() && study.gmem.empty()))) {
        throw InputError("this needs a layout and a copy",
                         "give --smem and at least one --copy; --copy '' is the last statement");
    }
    return warplens::findingsOf(study, recipe.source, recipe.options, catalogue);
}

Drawing Invocation::draw(const Recipe& recipe) const {
    if (recipe.study.kind == Study::Kind::None) {
        return drawingOfSubject(recipe, catalogue);
    }
    if (recipe.study.kind == Study::Kind::Trace) {
        Findings findings{.trace = traceOf(*this, recipe)};
        TracePlan plan = findings.trace->plan;
        plan.place = recipe.plan.place;
        findings.timeline = timelineAt(findings.trace, plan.place, *this);
        auto figure = std::make_shared<const Figure>(trace::figureOf(findings.timeline, plan.place));
        return {std::move(figure), std::nullopt, std::move(findings), std::move(plan)};
    }
    Findings findings = findingsOf(recipe);
    Study study = recipe.study;
    auto figure = std::make_shared<const Figure>(figureOf(findings, study, catalogue));
    requireSameSteps(recipe.study, study);
    return {std::move(figure), std::nullopt, std::move(findings)};
}

Tracer Invocation::tracer() const {
    return {.catalogue = catalogue, .compile = compileKernel, .readText = readText};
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
