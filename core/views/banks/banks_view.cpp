#include "core/views/banks/banks_view.hpp"

#include "core/views/banks/banks_figure.hpp"
#include "core/views/banks/choices.hpp"
#include "core/views/banks/triton_report.hpp"
#include "core/views/common/expressions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

void clampStep(std::optional<std::size_t>& step, std::size_t count) {
    step = step && count > 0 ? std::optional(std::min(*step, count - 1)) : std::nullopt;
}

void requireNothingAwaited(const Outline& outline) {
    Setting definitions{Setting::Kind::Definition, namesAwaited(outline)};
    for (std::string& name : definitions.values) {
        name += "=…";
    }
    if (!definitions.values.empty()) {
        throw InputError(Diagnostic{
            "the tile and its copies depend on names that the source leaves open", "give values", {}, {definitions}});
    }
}

// These evaluate the copies, and return the work of counting them.

std::function<MemoryReport()> cuteCount(const std::optional<Value>& shared, const BanksOptions& options,
                                        Expressions& expressions, const Catalogue& catalogue) {
    MemoryQuestion question{.seeksFixes = options.seeksFixes};
    if (shared) {
        question.shared = asTensor(*shared);
    }
    if (!options.gmem.empty()) {
        question.global = asTensor(expressions.valueOf(options.gmem, {"global-memory layout", hasLayout}));
    }
    for (const std::string& copy : options.copies) {
        question.copies.emplace_back(copy.empty() ? "the copy" : copy,
                                     asTiledCopy(expressions.valueOf(copy, {"tiled copy", isRouteCopy})));
    }
    return [question = std::move(question), &catalogue] { return reportOn(question, catalogue); };
}

std::function<MemoryReport()> tritonCount(const Value& buffer, const BanksOptions& options, Expressions& expressions,
                                          const ViewJob& job) {
    if (!options.gmem.empty()) {
        throw InputError("global memory is not counted for a layout of Triton's");
    }
    const EvaluationOptions& evaluation = job.request.recipe.options;
    TritonQuestion question{{buffer},
                            options.copies,
                            definitionOf(evaluation, elementBitsName),
                            evaluation.architecture.sm,
                            options.seeksFixes};
    for (const std::string& copy : options.copies) {
        question.layouts.push_back(expressions.valueOf(copy, {"tensor in registers", isTritonTensor}));
    }
    expressions.identity += fmt::format("{} {}", question.elementBits, question.sm);
    return [question = std::move(question)] { return reportOn(question); };
}

Figure drawBanks(ViewJob& job) {
    const MemoryReport& report = *memoryReportOf(job.result);
    BanksOptions options = chooseLayoutAndCopy(job);
    const std::size_t copy = copyToDraw(report, options);
    const Traffic& traffic = report.trafficOf(options.preview, copy);
    clampStep(options.warp, traffic.warps());
    clampStep(options.instruction, traffic.instructionsPerWarp());
    InstructionRef which{options.preview, copy, report.costsOf(options.preview, copy).worstInstruction};
    if (options.warp) {
        which.instruction = *options.warp * traffic.instructionsPerWarp() + options.instruction.value_or(0);
    }
    clampStep(options.phase, scheduleOf(report.accessOf(which)).phases.size());
    job.request.recipe.viewOptions.set(options);
    Figure figure = banksFigure(report, which, options.phase);
    if (const Fix* const fix = report.fix(options.preview)) {
        figure.title = "Preview of " + fix->change + " · " + figure.title;
    }
    figure.warnings = report.warnings;
    return figure;
}

} // namespace

constexpr ViewType banksView{
    .name = "banks",
    .title = "Banks",
    .summary = "Banks counts the conflicts of tiled copies on a shared-memory layout, and fixes them.",
    .options = &banksOptionsType,
    .analyse = analyseMemory,
    .draw = drawBanks};

void analyseMemory(ViewJob& job) {
    const auto options = job.request.recipe.viewOptions.get<BanksOptions>();
    Expressions expressions(job);
    if (job.result.outline && options == BanksOptions()) {
        requireNothingAwaited(*job.result.outline);
    }
    requireCopyCount(options.copies.size());
    const Architecture& architecture = job.request.recipe.options.architecture;
    if (architecture.amd != AmdFamily::None) {
        refuseBanksOf("AMD's " + toString(architecture));
    }
    std::optional<Value> shared;
    if (!options.smem.empty()) {
        shared = expressions.valueOf(options.smem, {"shared-memory layout", [](const Value& value) {
                                                        return hasLayout(value) || isTritonBuffer(value);
                                                    }});
    }
    const std::function<MemoryReport()> count = shared && isTritonBuffer(*shared)
                                                    ? tritonCount(*shared, options, expressions, job)
                                                    : cuteCount(shared, options, expressions, job.tools.catalogue);
    expressions.identity += options.seeksFixes ? "fixes" : "";
    if (job.earlier && job.earlier->identity == expressions.identity) {
        job.result.analysis = job.earlier;
        return;
    }
    const auto analysis = std::make_shared<MemoryAnalysis>();
    analysis->identity = expressions.identity;
    analysis->report = count();
    std::ranges::copy(expressions.warnings, std::back_inserter(analysis->report.warnings));
    job.result.analysis = analysis;
}

const MemoryReport* memoryReportOf(const Result& result) {
    const auto* const analysis = result.analysisAs<MemoryAnalysis>();
    return analysis != nullptr ? &analysis->report : nullptr;
}

std::size_t copyToDraw(const MemoryReport& report, const BanksOptions& options) {
    std::size_t worst = 0;
    for (std::size_t copy = 1; report.hasShared() && copy < report.copies.size(); ++copy) {
        worst = report.costsOf(0, copy).total.excess() >= report.costsOf(0, worst).total.excess() ? copy : worst;
    }
    return std::min(options.copy.value_or(worst), report.copies.size() - 1);
}

BanksOptions chooseLayoutAndCopy(ViewJob& job) {
    const MemoryReport& report = *memoryReportOf(job.result);
    auto options = job.request.recipe.viewOptions.get<BanksOptions>();
    options.preview = options.preview < report.layouts() ? options.preview : 0;
    requireWholeVectors(report, options.preview);
    clampStep(options.copy, report.copies.size());
    job.request.recipe.viewOptions.set(options);
    return options;
}

void requireWholeVectors(const MemoryReport& report, std::size_t preview) {
    if (const std::string misfit = report.misfit(false); preview == 0 && !misfit.empty()) {
        throw InputError(misfit, report.layouts() > 1 ? "it fits " + report.textOf(1) : "");
    }
}

} // namespace warplens
