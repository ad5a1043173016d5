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
        if (waiting.empty() || waiting.back().line != access.line || (access.isOfBarrier && access.op == Op::Read) ||
            (!access.continues && seen.contains(key))) {
            waiting.push_back({access.line, access.barriers});
            seen.clear();
        }
        seen.insert(key);
        waiting.back().accesses.push_back(static_cast<std::uint32_t>(place));
    }
};

/// Which accesses the waits at mbarriers have waited for.
class Waits {
public:
    void add(const Trace& trace, std::size_t place) {
        const Access& access = trace.accesses[place];
        if (access.isOfBarrier) {
            Signals& signals = m_signals[{access.array, trace.offsets[access.firstOffset]}];
            if (access.op == Op::Read) {
                m_needs[place] = signals;
                return;
            }
            m_latest[access.warp] = &signals[access.warp];
        }
        // A load belongs to the arrival that has announced its bytes.
        if (const auto latest = m_latest.find(access.warp);
            latest != m_latest.end() && (access.isOfBarrier || access.engine == Engine::BulkLoad)) {
            *latest->second = place;
        }
    }

    /// False while another warp has yet to do what the pass starts by waiting for.
    [[nodiscard]] bool isReady(const TraceStep& pass, const std::map<std::uint8_t, Passes>& warps) const {
        const auto needs = m_needs.find(pass.accesses.front());
        return needs == m_needs.end() || std::ranges::none_of(needs->second, [&](const auto& signal) {
                   const auto other = warps.find(signal.first);
                   return other != warps.end() && !other->second.waiting.empty() &&
                          other->second.waiting.front().accesses.front() <= signal.second;
               });
    }

private:
    using Signals = std::map<std::uint8_t, std::size_t>; ///< Each warp's last access that counts for an mbarrier.

    std::map<std::pair<std::uint8_t, Offset>, Signals> m_signals;
    std::map<std::uint8_t, std::size_t*> m_latest;
    std::map<std::size_t, Signals> m_needs;
};

/// The warps that are on the earliest line go first, so that those in a branch or a longer loop catch up.
void lineUp(std::vector<TraceStep>& steps, std::map<std::uint8_t, Passes>& warps, const Waits& waits) {
    while (!warps.empty()) {
        const auto lineOf = [&](const auto& warp) {
            return std::pair(!waits.isReady(warp.second.waiting.front(), warps), warp.second.waiting.front().line);
        };
        const TraceStep& earliest = std::ranges::min_element(warps, {}, lineOf)->second.waiting.front();
        TraceStep& step = steps.emplace_back(TraceStep{earliest.line, earliest.barriers});
        for (auto& [number, passes] : warps) {
            if (const TraceStep& own = passes.waiting.front(); own.line == step.line && waits.isReady(own, warps)) {
                step.accesses.insert(step.accesses.end(), own.accesses.begin(), own.accesses.end());
                passes.waiting.pop_front();
            }
        }
        std::ranges::sort(step.accesses);
        std::erase_if(warps, [](const auto& warp) { return warp.second.waiting.empty(); });
    }
}

/// Only the arrays and the pipeline show a step.
TracePlace::Subject subjectOfSteps(const TracePlace& place) {
    return place.subject == TracePlace::Subject::Pipeline ? place.subject : TracePlace::Subject::Arrays;
}

} // namespace

std::vector<TraceStep> stepsOf(const Trace& trace, std::size_t first, std::size_t end) {
    std::vector<TraceStep> steps;
    std::map<std::uint8_t, Passes> warps;
    Waits waits;
    for (std::size_t place = first; place < end; ++place) {
        const Access& access = trace.accesses[place];
        warps[access.warp].add(access, place);
        waits.add(trace, place);
        if (place + 1 == end || trace.accesses[place + 1].barriers != access.barriers) {
            lineUp(steps, warps, waits);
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
    const bool wasArrays = place.subject == subjectOfSteps(place);
    place.subject = subjectOfSteps(place);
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
    place.subject = subjectOfSteps(place);
    return nearest ? std::optional(place) : std::nullopt;
}

} // namespace warplens::trace
