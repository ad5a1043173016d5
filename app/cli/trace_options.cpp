#include "app/cli/trace_options.hpp"

#include "app/platform/files/standard_output.hpp"
#include "core/base/text.hpp"
#include "core/kernel/replay/timeline.hpp"
#include "core/kernel/trace/arguments.hpp"

#include <QScopeGuard>
#include <fmt/core.h>

#include <unistd.h>

#include <chrono>
#include <filesystem>

namespace warplens {
namespace {

/// Named arguments replace those of their names, and others replace all.
void overlayArguments(std::vector<std::string>& saved, const std::vector<std::string>& given) {
    const auto nameIn = [](std::string_view argument) { return trace::argumentName(argument).value_or(""); };
    std::erase_if(saved, [&](const std::string& old) {
        return std::ranges::any_of(
            given, [&](const std::string& one) { return nameIn(one).empty() || nameIn(one) == nameIn(old); });
    });
    saved.insert(saved.end(), given.begin(), given.end());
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

} // namespace

bool asksForTrace(const Arguments& arguments) {
    return arguments.command == Command::Trace || arguments.launch != LaunchText();
}

void overlayPlan(TracePlan& plan, const Arguments& arguments) {
    TracePlace& place = plan.place;
    if (arguments.launchNumber > std::max<std::size_t>(1, plan.launches.size())) {
        throw InputError(fmt::format("there is no launch {}", arguments.launchNumber.value_or(0)));
    }
    place.launch = arguments.launchNumber ? *arguments.launchNumber - 1 : place.launch;
    if (const LaunchText& given = arguments.launch; given != LaunchText()) {
        plan.launches.resize(std::max<std::size_t>(1, plan.launches.size()));
        LaunchText& launch = plan.launches[std::min(place.launch, plan.launches.size() - 1)];
        for (const auto member :
             {&LaunchText::kernel, &LaunchText::grid, &LaunchText::block, &LaunchText::global, &LaunchText::local}) {
            launch.*member = (given.*member).empty() ? launch.*member : given.*member;
        }
        launch.sharedBytes = given.sharedBytes ? given.sharedBytes : launch.sharedBytes;
        overlayArguments(launch.arguments, given.arguments);
    }
    for (const std::string& folder : arguments.includeFolders) {
        plan.includeFolders.push_back(std::filesystem::absolute(folder));
    }
    plan.maxSteps = arguments.maxSteps.value_or(plan.maxSteps);
    plan.architecture = arguments.architecture.value_or(plan.architecture);
    place.reach = arguments.reach.value_or(place.reach);
    place.labels = arguments.labels.value_or(place.labels);
    place.subject = arguments.subject.value_or(place.subject);
    place.showsWhole = place.showsWhole || arguments.showsWhole;
    if (!arguments.step.empty()) {
        const std::int64_t step = parseNumber(arguments.step).value_or(0);
        if (step < 1) {
            throw InputError(fmt::format("'{}' is no step of a trace", shortened(arguments.step, 40)),
                             "they count from 1");
        }
        place.step = step - 1;
    }
}

std::shared_ptr<const trace::Sequence> traceOf(const Invocation& invocation, const Recipe& recipe) {
    using Clock = std::chrono::steady_clock;
    Tracer tracer = invocation.tracer();
    bool hasShown = false;
    tracer.progress = [&, next = Clock::now() + std::chrono::seconds(1),
                       isTerminal = isatty(STDERR_FILENO) != 0](double share) mutable {
        if (isTerminal && Clock::now() > next) {
            next = Clock::now() + std::chrono::milliseconds(200);
            showProgress(fmt::format("{:.0f}% traced", 100 * share));
            hasShown = true;
        }
    };
    const auto clearing = qScopeGuard([&] {
        if (hasShown) {
            showProgress("");
        }
    });
    return tracer.trace(recipe.source, recipe.options.definitions, recipe.plan);
}

std::shared_ptr<const trace::Timeline> timelineAt(const std::shared_ptr<const trace::Sequence>& sequence,
                                                  TracePlace& place, const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    if (place.launch >= sequence->launches.size()) {
        throw InputError(fmt::format("launch {} was not reached", place.launch + 1));
    }
    const trace::Trace& traced = sequence->launches[place.launch].trace;
    place.block = arguments.inBlock.empty() ? std::min(place.block, traced.grid.count() - 1)
                                            : blockNamed(arguments.inBlock, traced);
    auto timeline = std::make_shared<const trace::Timeline>(sequence, place.launch, place.block, invocation.catalogue);
    const std::size_t last = std::max<std::size_t>(1, timeline->steps().size()) - 1;
    if (place.step > last && !arguments.step.empty()) {
        throw InputError(fmt::format("there is no step {}", place.step + 1),
                         fmt::format("they run from 1 to {}", last + 1));
    }
    place.step = std::min(place.step, last);
    if (arguments.line) {
        const std::optional<TracePlace> ofLine = placeOfLine(timeline->steps(), place, *arguments.line);
        if (!ofLine) {
            throw InputError(
                fmt::format("line {} touches no array in this {}", *arguments.line, traced.wording.block()));
        }
        place = *ofLine;
        place.reach = arguments.reach.value_or(place.reach);
    }
    return timeline;
}

} // namespace warplens
