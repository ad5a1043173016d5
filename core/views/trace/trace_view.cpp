#include "core/views/trace/trace_view.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/source_file.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/kernel/tracer/user_source.hpp"
#include "core/views/trace/trace_figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace warplens {
namespace {

bool answers(const trace::Sequence& sequence, const Recipe& recipe) {
    TracePlan plan = recipe.plan;
    plan.place = {};
    return sequence.source == recipe.source && sequence.definitions == compilerDefinitions(recipe.options) &&
           sequence.asked == plan;
}

/// Waits for typing to pause, so that a compiler is not started for each key.
void waitForPause() {
    for (int tick = 0; tick < 25; ++tick) {
        throwIfCancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

void analyseTrace(ViewJob& job) {
    static std::atomic<std::int64_t> traces = 0;
    const Recipe& recipe = job.request.recipe;
    const auto* const earlier = dynamic_cast<const TraceAnalysis*>(job.earlier.get());
    const auto analysis = std::make_shared<TraceAnalysis>(earlier != nullptr ? *earlier : TraceAnalysis());
    job.result.analysis = analysis;
    if (analysis->sequence && !job.result.error && answers(*analysis->sequence, recipe)) {
        if (const auto& pending = analysis->sequence->pendingCosts;
            pending && (!job.tools.defersCosts || pending->areReady())) {
            analysis->sequence = analysis->sequence->withCosts();
            analysis->timeline.reset();
            analysis->identity += " with costs";
        }
        return;
    }
    if (job.request.occasion == Occasion::Edit) {
        waitForPause();
    }
    Tracer tracer = tracerWith(job.tools);
    tracer.guesses = !job.isCommand();
    tracer.keepsLog = !job.isCommand() || job.request.wantsFigure || job.request.once.get<TraceTarget>().needsLog;
    const auto form = std::make_shared<trace::Form>();
    const std::shared_ptr<const trace::Form> before = std::exchange(analysis->form, form);
    try {
        analysis->sequence = tracer.trace(recipe.source, compilerDefinitions(recipe.options), recipe.plan, form.get());
    } catch (const InputError&) {
        // The fields stay while the source is half typed.
        for (std::size_t i = form->launches.size(); before && i < before->launches.size(); ++i) {
            form->launches.push_back(before->launches[i]);
        }
        for (std::size_t i = form->choices.size(); before && i < before->choices.size(); ++i) {
            form->choices.push_back(before->choices[i]);
        }
        throw;
    }
    analysis->timeline.reset();
    analysis->identity = "trace " + std::to_string(++traces);
}

std::int64_t blockNamed(std::string_view text, const trace::Trace& trace) {
    std::vector<std::string_view> words = split(text, ",() ");
    if (trace.wording.syclRank > 0) {
        std::ranges::reverse(words);
    }
    std::int64_t number = 0;
    for (std::size_t axis = words.size(); axis-- > 0;) {
        const std::int64_t at = parseNumber(words[axis]).value_or(-1);
        if (axis >= 3 || at < 0 || at >= trace.grid.sides[axis]) {
            throw InputError(fmt::format("there is no {} '{}'", trace.wording.block(), shortened(text, 40)),
                             "the last is " + trace.wording.coordinatesOf(trace.grid, trace.grid.count() - 1));
        }
        number = number * trace.grid.sides[axis] + at;
    }
    return number;
}

/// A line that the user gives without its file is of the first file in which that line touches an array.
std::int32_t lineMeantBy(std::int32_t line, const trace::Timeline& timeline) {
    const ptx::SourceLines& lines = timeline.trace().lines;
    for (std::size_t file = 0; file < lines.files().size(); ++file) {
        const std::int32_t number = lines.numberOf(file, line);
        if (number > 0 && std::ranges::count(timeline.steps(), number, &trace::TraceStep::line) > 0) {
            return number;
        }
    }
    return line;
}

/// Takes `place` to the step that the target asks for.
void findStep(TracePlace& place, const TraceTarget& target, const trace::Timeline& timeline) {
    const std::size_t last = std::max<std::size_t>(1, timeline.steps().size()) - 1;
    if (place.step > last && target.requiresStep) {
        throw InputError(fmt::format("there is no step {}", place.step + 1),
                         fmt::format("they run from 1 to {}", last + 1));
    }
    place.step = std::min(place.step, last);
    if (target.line) {
        const std::optional<TracePlace> ofLine =
            placeOfLine(timeline.steps(), place, lineMeantBy(*target.line, timeline));
        if (!ofLine) {
            throw InputError(
                fmt::format("line {} touches no array in this {}", *target.line, timeline.trace().wording.block()));
        }
        place = *ofLine;
        place.reach = target.reach.value_or(place.reach);
    }
}

Figure drawTrace(ViewJob& job) {
    const auto analysis = std::make_shared<TraceAnalysis>(traceOf(job.result));
    const trace::Sequence& sequence = *analysis->sequence;
    const auto target = job.request.once.get<TraceTarget>();
    TracePlace place = job.request.recipe.plan.place;
    if (job.isCommand() && place.launch >= sequence.launches.size()) {
        throw InputError(fmt::format("launch {} was not reached", place.launch + 1));
    }
    place.launch = std::min(place.launch, sequence.launches.size() - 1);
    const trace::Trace& traced = sequence.launches[place.launch].trace;
    const trace::Finding* const finding =
        target.finding && *target.finding < traced.findings.size() ? &traced.findings[*target.finding] : nullptr;
    place.block = finding != nullptr ? finding->thread.block : std::min(place.block, traced.grid.count() - 1);
    place.block = target.block.empty() ? place.block : blockNamed(target.block, traced);

    std::shared_ptr<const trace::Timeline>& timeline = analysis->timeline;
    if (!timeline || timeline->launch() != place.launch || timeline->block() != place.block) {
        timeline =
            std::make_shared<const trace::Timeline>(analysis->sequence, place.launch, place.block, job.tools.catalogue);
    }
    if (finding != nullptr) {
        place.step = timeline->stepOf(*finding);
        place.reach = TracePlace::Reach::Line;
        place.subject = TracePlace::Subject::Arrays;
    }
    findStep(place, target, *timeline);
    place.banksLine = job.isCommand() ? lineMeantBy(place.banksLine, *timeline) : place.banksLine;
    job.result.analysis = analysis;
    job.request.recipe.plan = sequence.plan;
    job.request.recipe.plan.place = place;
    return trace::figureOf(timeline, place);
}

} // namespace

constexpr ViewType traceView{.name = "trace",
                             .title = "Trace",
                             .summary = "A trace runs a kernel on the CPU, and shows which thread touches which "
                                        "element, line by line. It finds races and bad accesses, and needs no GPU.",
                             .listsNames = false,
                             .analyse = analyseTrace,
                             .draw = drawTrace};

const TraceAnalysis& traceOf(const Result& result) {
    static const TraceAnalysis none;
    const auto* const analysis = result.analysisAs<TraceAnalysis>();
    return analysis != nullptr ? *analysis : none;
}

bool awaitsTemplateValues(const Result& result) {
    const std::shared_ptr<const trace::Form>& form = traceOf(result).form;
    return result.error && !result.error->span && form &&
           std::ranges::any_of(form->choices,
                               [](const trace::KernelChoice& choice) { return !choice.missing().empty(); });
}

Tracer tracerWith(const Tools& tools) {
    return {.catalogue = tools.catalogue,
            .compile = tools.compile,
            .progress = tools.progress,
            .readText = tools.readText,
            .readData = tools.readData,
            .defersCosts = tools.defersCosts};
}

void followKindOfSource(Recipe& recipe, std::string_view source) {
    if (recipe.view == defaultView && frontend::isPlainKernel(source) && !frontend::isPlainKernel(recipe.source)) {
        recipe.view = traceView.name;
    } else if (isTrace(recipe) && frontend::isPlainKernel(recipe.source) && !frontend::isPlainKernel(source) &&
               !holds(source, "__global") && !holds(source, "threadIdx") && !holds(source, "sycl")) {
        recipe.view = defaultView;
    }
}

} // namespace warplens
