#include "app/cli/trace_options.hpp"

#include "core/base/text.hpp"
#include "core/kernel/trace/arguments.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace warplens {
namespace {

/// A command names files from the current folder, and a plan from the source's.
std::string withFilesFrom(const std::string& folder, const std::string& argument) {
    std::string text;
    std::size_t copied = 0;
    for (const std::string_view name : trace::dataFilesIn(argument)) {
        const std::size_t start = name.data() - argument.data();
        text += argument.substr(copied, start - copied);
        text += name.starts_with('/') ? std::string(name)
                                      : std::filesystem::proximate(std::filesystem::absolute(name), folder).string();
        copied = start + name.size();
    }
    return text + argument.substr(copied);
}

/// Named arguments replace those of their names, and others replace all.
void overlayArguments(std::vector<std::string>& saved, const std::vector<std::string>& given) {
    const auto nameIn = [](std::string_view argument) { return trace::argumentName(argument).value_or(""); };
    std::erase_if(saved, [&](const std::string& old) {
        return std::ranges::any_of(
            given, [&](const std::string& one) { return nameIn(one).empty() || nameIn(one) == nameIn(old); });
    });
    saved.insert(saved.end(), given.begin(), given.end());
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
        if (launch.captured) {
            throw InputError("a captured launch cannot be changed", "change the program, and capture it again");
        }
        for (const auto member : {&LaunchText::kernel, &LaunchText::grid, &LaunchText::block, &LaunchText::global,
                                  &LaunchText::local, &LaunchText::cluster}) {
            launch.*member = (given.*member).empty() ? launch.*member : given.*member;
        }
        launch.sharedBytes = given.sharedBytes ? given.sharedBytes : launch.sharedBytes;
        std::vector<std::string> own = given.arguments;
        std::ranges::for_each(own,
                              [&](std::string& argument) { argument = withFilesFrom(plan.access.folder, argument); });
        overlayArguments(launch.arguments, own);
        launch.guessed.clear();
    }
    plan.blocks = arguments.blocks.value_or(arguments.savedBuffers.empty() ? plan.blocks : "all");
    plan.maxSteps = arguments.maxSteps.value_or(plan.maxSteps);
    plan.architecture = arguments.architecture.value_or(plan.architecture);
    place.reach = arguments.reach.value_or(place.reach);
    place.labels = arguments.labels.value_or(place.labels);
    place.subject = arguments.subject.value_or(place.subject);
    place.showsWhole = place.showsWhole || arguments.showsWhole;
    // The cell of `--at` may lie outside the step, and its row and column are those of the array's own shape.
    place.isFitted = place.isFitted && arguments.at.empty();
    place.banksLine = arguments.line.value_or(place.banksLine);
    if (!arguments.step.empty()) {
        const std::int64_t step = parseNumber(arguments.step).value_or(0);
        if (step < 1) {
            throw InputError(fmt::format("'{}' is no step of a trace", shortened(arguments.step, 40)),
                             "they count from 1");
        }
        place.step = step - 1;
    }
}

TraceTarget targetOf(const Arguments& arguments) {
    return {.block = arguments.inBlock,
            .requiresStep = !arguments.step.empty(),
            .line = arguments.subject == TracePlace::Subject::Banks ? std::nullopt : arguments.line,
            .reach = arguments.reach,
            .needsLog = arguments.command != Command::Trace || arguments.listsAccesses || arguments.verify};
}

} // namespace warplens
