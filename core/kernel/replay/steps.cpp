#include "core/kernel/replay/steps.hpp"

#include <map>
#include <set>

namespace warplens::trace {
namespace {

using Reach = TracePlace::Reach;

/// One warp's accesses between two barriers. A new pass starts where the warp moves to another line, or repeats an
/// instruction.
struct Passes {
    std::deque<TraceStep> waiting;
    /// The sites in the latest pass, each with its array and operation.
    std::set<std::pair<std::uint32_t, std::uint32_t>> seen;

    void add(const Access& access, std::size_t place) {
        const std::pair key(access.site, access.array * 4U + static_cast<unsigned>(access.op));
        if (waiting.empty() || waiting.back().line != access.line || (!access.continues && seen.contains(key))) {
            waiting.push_back({access.line, access.barriers});
            seen.clear();
        }
        seen.insert(key);
        waiting.back().accesses.push_back(static_cast<std::uint32_t>(place));
    }
};

/// The warps that are on the earliest line go first, so that those in a branch or a longer loop catch up.
void lineUp(std::vector<TraceStep>& steps, std::map<std::uint8_t, Passes>& warps) {
    while (!warps.empty()) {
        const auto lineOf = [](const auto& warp) { return warp.second.waiting.front().line; };
        const TraceStep& earliest = std::ranges::min_element(warps, {}, lineOf)->second.waiting.front();
        TraceStep& step = steps.emplace_back(TraceStep{earliest.line, earliest.barriers});
        for (auto& [number, passes] : warps) {
            if (const TraceStep& own = passes.waiting.front(); own.line == step.line) {
                step.accesses.insert(step.accesses.end(), own.accesses.begin(), own.accesses.end());
                passes.waiting.pop_front();
            }
        }
        std::ranges::sort(step.accesses);
        std::erase_if(warps, [](const auto& warp) { return warp.second.waiting.empty(); });
    }
}

} // namespace

std::vector<TraceStep> stepsOf(const Trace& trace, std::size_t first, std::size_t end) {
    std::vector<TraceStep> steps;
    std::map<std::uint8_t, Passes> warps;
    for (std::size_t place = first; place < end; ++place) {
        const Access& access = trace.accesses[place];
        warps[access.warp].add(access, place);
        if (place + 1 == end || trace.accesses[place + 1].barriers != access.barriers) {
            lineUp(steps, warps);
        }
    }
    for (std::map<std::int32_t, std::uint32_t> passes; TraceStep & step : steps) {
        step.pass = passes[step.line]++;
    }
    return steps;
}

std::vector<std::size_t> stepsAround(std::span<const TraceStep> steps, const TracePlace& place) {
    std::vector<std::size_t> around;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        if (step == place.step || place.reach == Reach::Block ||
            (place.reach == Reach::Barrier && steps[step].barriers == steps[place.step].barriers) ||
            (place.reach == Reach::EveryPass && steps[step].line == steps[place.step].line)) {
            around.push_back(step);
        }
    }
    return around;
}

std::optional<TracePlace> stepped(std::span<const TraceStep> steps, TracePlace place, Reach reach, bool isForward) {
    if (steps.empty()) {
        return std::nullopt;
    }
    const bool wasArrays = std::exchange(place.subject, TracePlace::Subject::Arrays) == TracePlace::Subject::Arrays;
    const bool wasSame = std::exchange(place.reach, reach) == reach && wasArrays;
    const std::vector<std::size_t> around = stepsAround(steps, place);
    const bool isAtEnd = isForward ? around.back() + 1 == steps.size() : around.front() == 0;
    if (wasSame && isAtEnd) {
        return std::nullopt;
    }
    // A change of reach first shows the present step in that way.
    if (wasSame) {
        place.step = isForward ? around.back() + 1 : around.front() - 1;
    }
    place.step = stepsAround(steps, place).front();
    return place;
}

std::optional<TracePlace> placeOfLine(std::span<const TraceStep> steps, TracePlace place, std::int32_t line) {
    std::optional<std::size_t> nearest;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        nearest = steps[step].line == line && (!nearest || step <= place.step) ? step : nearest;
    }
    place.step = nearest.value_or(0);
    place.reach = Reach::EveryPass;
    place.subject = TracePlace::Subject::Arrays;
    return nearest ? std::optional(place) : std::nullopt;
}

} // namespace warplens::trace
