#include "core/document/lessons/trace_facts.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/kernel/replay/graph.hpp"
#include "core/kernel/replay/timeline.hpp"
#include "core/views/trace/trace_view.hpp"

#include <fmt/core.h>

#include <set>

namespace warplens {
namespace {

using Fact = std::optional<std::string>;

std::string contentsOf(const trace::Array& array) {
    std::vector<std::string> numbers(array.contents.isEmpty() ? 0 : std::min<std::size_t>(array.numbers(), 16));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        numbers[i] = trace::roundedText(array.fieldOf(i).type, array.bitsOf(i), 6);
    }
    return join(numbers, " ") + (numbers.size() < array.numbers() ? " …" : "");
}

Fact arrayFact(std::string_view name, std::size_t array, const trace::Timeline& timeline, std::size_t step,
               const Selection& selection) {
    const trace::Array& own = timeline.trace().arrays[array];
    const trace::Reuse& reuse = timeline.report().trace.reuse[array];
    if (name == "before" || name == "after") {
        return contentsOf(name == "after" ? own : timeline.report().setup.arrays[array]);
    }
    std::set<std::int64_t> indices;
    for (const trace::Touch& touch : timeline.touchesOf(array)) {
        const bool isRead = timeline.trace().accesses[touch.access].op == trace::Op::Read;
        if (touch.step == step && static_cast<std::int32_t>(touch.thread) == selection.thread &&
            name == (isRead ? "read-index" : "written-index")) {
            indices.insert(touch.index);
        }
    }
    std::vector<std::string> texts(indices.size());
    std::ranges::transform(indices, texts.begin(), [](std::int64_t index) { return std::to_string(index); });
    return !texts.empty() ? join(texts, " and ")
                          : numberNamed(name, {{"reads", reuse.reads},
                                               {"elements", own.elements()},
                                               {"reuse", reuse.reads / std::max<std::int64_t>(1, reuse.elementsRead)}});
}

Fact threadFact(std::string_view name, const trace::Timeline& timeline, std::int32_t thread) {
    const trace::Trace& trace = timeline.trace();
    const auto [all, global] =
        globalPlaceOf(trace, {static_cast<std::uint32_t>(timeline.block()), static_cast<std::uint32_t>(thread)});
    if (name == "thread" || name == "global-id") {
        return name == "thread" ? trace.wording.placeOf(trace.block, thread) : trace.wording.placeOf(all, global);
    }
    const auto [x, y, z] = trace.block.placeOf(thread);
    return numberNamed(
        name, {{"tx", x}, {"ty", y}, {"global-x", all.placeOf(global)[0]}, {"global-y", all.placeOf(global)[1]}});
}

Fact launchFact(std::string_view name, const std::string& argument, const trace::Timeline& timeline,
                const TracePlace& place) {
    const trace::Trace& trace = timeline.trace();
    const trace::Graph graph = graphOf(timeline.sequence());
    for (const std::string& given : timeline.sequence().plan.launches[place.launch].arguments) {
        if (name == "argument" && given.starts_with(argument + '=')) {
            return given.substr(argument.size() + 1);
        }
    }
    if (name == "block" || (name == "finding" && !trace.findings.empty())) {
        return name == "block" ? trace.wording.placeOf(trace.grid, place.block) : trace.findings.front().message;
    }
    const trace::TraceStep step = timeline.steps().empty() ? trace::TraceStep() : timeline.steps()[place.step];
    std::int64_t active = 0;
    for (std::set<std::pair<std::uint8_t, int>> seen; const std::uint32_t access : step.accesses) {
        trace::forEachLane(trace.accesses[access].lanes,
                           [&](int lane) { active += seen.emplace(trace.accesses[access].warp, lane).second ? 1 : 0; });
    }
    const auto copies = [&](bool isToDevice, bool isSaved) {
        return std::ranges::count_if(graph.copies, [&](const trace::BufferCopy& copy) {
            return copy.isToDevice == isToDevice && copy.isSaved == isSaved;
        });
    };
    return numberNamed(name, {{"blocks", trace.grid.count()},
                              {"block-x", trace.block.sides[0]},
                              {"block-y", trace.block.sides[1]},
                              {"line", step.line},
                              {"pass", step.pass},
                              {"passes", std::ranges::count(timeline.steps(), step.line, &trace::TraceStep::line)},
                              {"active", active},
                              {"barrier-before", timeline.lineOfBarrier(step.barriers)},
                              {"barrier-after", timeline.lineOfBarrier(step.barriers + 1)},
                              {"findings", std::ssize(trace.findings)},
                              {"architecture", timeline.sequence().plan.architecture.sm},
                              {"launches", std::ssize(timeline.sequence().launches)},
                              {"edges", std::ssize(graph.edges)},
                              {"copies-in", copies(true, false)},
                              {"copies-back", copies(false, false)},
                              {"copies-saved", copies(true, true)}});
}

} // namespace

Fact numberNamed(std::string_view name, std::initializer_list<std::pair<std::string_view, std::int64_t>> numbers) {
    const auto* const found = std::ranges::find(numbers, name, &std::pair<std::string_view, std::int64_t>::first);
    return found != numbers.end() ? Fact(std::to_string(found->second)) : std::nullopt;
}

Fact traceFact(std::string_view name, const std::string& argument, const Result& result, const Selection& selection) {
    const trace::Timeline& timeline = *traceOf(result).timeline;
    const TracePlace& place = result.recipe.plan.place;
    const std::vector<trace::Array>& arrays = timeline.trace().arrays;
    if (const auto array = std::ranges::find(arrays, argument, &trace::Array::name); array != arrays.end()) {
        return arrayFact(name, array - arrays.begin(), timeline, place.step, selection);
    }
    if (name == "cell" && selection.cell) {
        return inspect(*result.figure, {.selection = selection}).heading;
    }
    const Fact ofThread = selection.thread ? threadFact(name, timeline, *selection.thread) : std::nullopt;
    return ofThread ? ofThread : launchFact(name, argument, timeline, place);
}

} // namespace warplens
