#include "core/views/trace/trace_view.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/tool_error.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/source_file.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/views/trace/trace_figure.hpp"

#include <atomic>
#include <thread>

namespace warplens {
namespace {

bool answers(const trace::Sequence& sequence, const Recipe& recipe) {
    TracePlan plan = recipe.plan;
    plan.place = {};
    return sequence.source == recipe.source && sequence.definitions == recipe.options.definitions &&
           sequence.asked == plan;
}

/// So that a compiler is not started for each key.
void waitForPause() {
    for (int tick = 0; tick < 25; ++tick) {
        throwIfCancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

void retrace(Findings& findings, const Recipe& recipe, const Tracer& tracer) {
    static std::atomic<std::int64_t> traces = 0;
    const auto form = std::make_shared<trace::Form>();
    const std::shared_ptr<const trace::Form> before = std::exchange(findings.form, form);
    try {
        findings = {.trace = tracer.trace(recipe.source, recipe.options.definitions, recipe.plan, form.get()),
                    .form = form,
                    .identity = "trace " + std::to_string(++traces)};
    } catch (const InputError&) {
        // The fields stay while the source is half typed.
        for (std::size_t i = form->launches.size(); before && i < before->launches.size(); ++i) {
            form->launches.push_back(before->launches[i]);
        }
        throw;
    }
}

void readTrace(Result& result, Recipe recipe, Change change, const Tracer& tracer, std::optional<std::size_t> wanted) {
    Findings& findings = result.findings;
    if (!findings.trace || result.error || !answers(*findings.trace, recipe)) {
        if (change == Change::Edit) {
            waitForPause();
        }
        retrace(findings, recipe, tracer);
    }
    TracePlace place = recipe.plan.place;
    place.launch = std::min(place.launch, findings.trace->launches.size() - 1);
    const trace::Trace& traced = findings.trace->launches[place.launch].trace;
    const trace::Finding* const finding =
        wanted && *wanted < traced.findings.size() ? &traced.findings[*wanted] : nullptr;
    place.block = finding != nullptr ? finding->thread.block : std::min(place.block, traced.grid.count() - 1);
    if (!findings.timeline || findings.timeline->launch() != place.launch ||
        findings.timeline->block() != place.block) {
        findings.timeline =
            std::make_shared<const trace::Timeline>(findings.trace, place.launch, place.block, tracer.catalogue);
    }
    if (finding != nullptr) {
        place.step = findings.timeline->stepOf(*finding);
        place.reach = TracePlace::Reach::Line;
        place.subject = TracePlace::Subject::Arrays;
    }
    place.step = std::min(place.step, std::max<std::size_t>(findings.timeline->steps().size(), 1) - 1);
    result.figure = std::make_shared<const Figure>(trace::figureOf(findings.timeline, place));
    result.identity = findings.identity;
    result.recipe = std::move(recipe);
    result.recipe.plan = findings.trace->plan;
    result.recipe.plan.place = place;
}

} // namespace

Result rereadTrace(Result previous, Recipe recipe, Change change, const Tracer& tracer,
                   std::optional<std::size_t> finding) {
    Result result{.error = std::move(previous.error),
                  .figure = std::move(previous.figure),
                  .recipe = std::move(previous.recipe),
                  .findings = previous.findings.form ? std::move(previous.findings) : Findings(),
                  .identity = std::move(previous.identity),
                  .study = recipe.study};
    try {
        readTrace(result, std::move(recipe), change, tracer, finding);
        result.error.reset();
    } catch (const Cancelled&) {
        throw;
    } catch (const InputError& error) {
        result.error = error.diagnostic();
    } catch (const ToolError& error) {
        result.error = error.diagnostic();
    } catch (const std::exception& error) {
        result.error = describeFailure(error);
    }
    return result;
}

void followKindOfSource(Recipe& recipe, std::string_view source) {
    Study::Kind& kind = recipe.study.kind;
    if (kind == Study::Kind::None && frontend::isPlainKernel(source) && !frontend::isPlainKernel(recipe.source)) {
        kind = Study::Kind::Trace;
    } else if (kind == Study::Kind::Trace && frontend::isPlainKernel(recipe.source) && !holds(source, "__global") &&
               !holds(source, "threadIdx") && !holds(source, "sycl")) {
        kind = Study::Kind::None;
    }
}

} // namespace warplens
