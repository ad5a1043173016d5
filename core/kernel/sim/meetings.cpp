#include "core/kernel/sim/meetings.hpp"

#include "core/kernel/sim/tracker.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

using State = Strand::State;

bool has(const ptx::Instruction& instruction, std::string_view modifier) {
    return instruction.opcode.find(modifier) != std::string::npos;
}

/// Lanes meet at the same kind of instruction with the same mask, wherever each of them executes it.
Mask readyLanesOf(const Program& program, const Warp& warp, const Strand& strand) {
    Mask elsewhere = 0;
    for (const Strand& other : warp.strands) {
        elsewhere |= other.state == State::AtExchange &&
                             program.instructionAt(other).opcode == program.instructionAt(strand).opcode
                         ? other.lanes
                         : 0;
    }
    return lanesWhere(strand.lanes, [&](int lane) {
        const Mask members = warp.offerings[lane].members;
        const Mask awaited = members & warp.live & ~strand.lanes;
        return lanesWhere(awaited & elsewhere, [&](int other) { return warp.offerings[other].members == members; }) ==
               awaited;
    });
}

/// Reductions do this all the time and drop the value, so it is no finding.
void noteAbsentSources(const Execution& execution, const Operation& operation) {
    const Warp& warp = execution.warp;
    std::array<Offering, warpSize> ones = warp.offerings;
    std::ranges::for_each(ones, [](Offering& offering) { offering.values[0] = 1; });
    if (lanesWhere(execution.lanes, [&](int lane) {
            return operation.exchange(lane, ones[lane].members & warp.live, ones).value == 0;
        }) != 0) {
        execution.machine.trace.note(fmt::format("On line {}, a shuffle reads from a lane that takes no part. On a GPU "
                                                 "that value is undefined; here it is 0.",
                                                 execution.line()));
    }
}

void exchange(const Execution& execution, const Operation& operation) {
    const Warp& warp = execution.warp;
    const Mask whole = lanesWhere(execution.lanes, [&](int lane) { return warp.offerings[lane].members == ~Mask{0}; });
    if (lanesWhere(execution.lanes, [&](int lane) { return (warp.offerings[lane].members >> lane & 1) == 0; }) != 0) {
        execution.machine.trace.note(
            fmt::format("On line {}, a lane gives a mask that leaves itself out. On a GPU the result is undefined.",
                        execution.line()));
    }
    if (whole != ~Mask{0} && execution.instruction.opcode.starts_with("shfl")) {
        noteAbsentSources(execution, operation);
    }
    Lanes values{};
    Lanes predicates{};
    Mask synced = 0;
    forEachLane(execution.lanes, [&](int lane) {
        const Mask members = warp.offerings[lane].members;
        if (operation.exchange) {
            const Outcome outcome = operation.exchange(lane, members & warp.live, warp.offerings);
            values[lane] = outcome.value;
            predicates[lane] = outcome.predicate ? 1 : 0;
        } else if (std::exchange(synced, members) != members) {
            execution.machine.ordering.syncLanes(warp.number, members, execution.machine.now());
        }
    });
    for (std::size_t part = 0; operation.exchange && part < execution.argument(0).terms.size(); ++part) {
        execution.write(execution.term(0, part), part == 0 ? values : predicates);
    }
    if (Tracker* const tracker = execution.machine.tracker; tracker != nullptr && operation.exchange) {
        tracker->exchange(execution, operation);
    }
}

ThreadId firstThreadOf(const Execution& execution) {
    return {execution.machine.block, execution.threadOf(std::countr_zero(execution.lanes))};
}

} // namespace

void offer(const Execution& execution, const Operation& operation) {
    const std::size_t last = execution.instruction.arguments.size() - 1;
    const Lanes members = execution.read(execution.term(last));
    forEachLane(execution.lanes,
                [&](int lane) { execution.warp.offerings[lane].members = static_cast<Mask>(members[lane]); });
    for (std::size_t place = 1; operation.exchange && place < std::min<std::size_t>(last, 4); ++place) {
        const Lanes values = execution.read(execution.term(place));
        forEachLane(execution.lanes,
                    [&](int lane) { execution.warp.offerings[lane].values[place - 1] = values[lane]; });
    }
    if (Tracker* const tracker = execution.machine.tracker; tracker != nullptr && operation.exchange) {
        tracker->offer(execution);
    }
}

void completeExchanges(Program& program, Warp& warp) {
    std::array<Mask, std::size_t{2} * warpSize> ready{};
    const std::size_t count = warp.strands.size();
    for (std::size_t i = 0; i < count; ++i) {
        ready.at(i) = warp.strands[i].state == State::AtExchange ? readyLanesOf(program, warp, warp.strands[i]) : 0;
    }
    for (std::size_t i = 0; i < count; ++i) {
        if (Strand leaving{ready[i], warp.strands[i].context, warp.strands[i].at}; leaving.lanes != 0) {
            exchange(program.executionOf(warp, leaving), program.operationAt(leaving));
            warp.strands[i].lanes &= ~leaving.lanes;
            ++leaving.at;
            warp.strands.push_back(leaving);
        }
    }
}

bool Barriers::arrive(const Execution& execution) {
    const bool reduces = has(execution.instruction, ".red");
    const std::size_t first = reduces ? 1 : 0;
    const std::size_t given = execution.instruction.arguments.size() - 2 * first;
    const int lane = std::countr_zero(execution.lanes);
    const Bits number = execution.read(execution.term(first))[lane] & 0xFFFFFFFF;
    const Bits expected = given > 1 ? execution.read(execution.term(first + 1))[lane] & 0xFFFFFFFF : 0;
    if (number >= m_barriers.size()) {
        execution.halt(Finding::Kind::BarrierDivergence,
                       fmt::format("names barrier {}, but they run from 0 to 15", number));
    }
    if (expected % warpSize != 0 || expected > m_warps.size() * warpSize) {
        execution.halt(Finding::Kind::BarrierDivergence,
                       fmt::format("waits for {} threads, but a barrier counts whole warps of its block", expected));
    }
    forEachLane(execution.lanes, [&](int each) { execution.warp.barriers[each] = static_cast<std::uint8_t>(number); });
    Barrier& barrier = m_barriers[number];
    barrier.isInUse = true;
    barrier.expected = expected;
    barrier.arrived[execution.warp.number] |= execution.lanes;
    if (barrier.expected > 0) {
        barrier.known = joined(barrier.known,
                               m_machine.ordering.knowledgeOf(execution.warp.number, execution.lanes, m_machine.now()));
    }
    return !has(execution.instruction, ".arrive");
}

bool Barriers::isComplete(const Barrier& barrier) const {
    Bits threads = 0;
    bool hasAll = true;
    for (const Warp& warp : m_warps) {
        const bool isThere = (warp.live & ~barrier.arrived[warp.number]) == 0;
        threads += isThere && barrier.arrived[warp.number] != 0 ? warpSize : 0;
        hasAll = hasAll && isThere;
    }
    return hasAll || (barrier.expected > 0 && threads >= barrier.expected);
}

std::vector<Barriers::Waiting> Barriers::waitingAt(const Barrier& barrier) const {
    std::vector<Waiting> waiting;
    for (Warp& warp : m_warps) {
        for (Strand& strand : warp.strands) {
            if (strand.state == State::AtBarrier && strand.lanes != 0 &&
                &m_barriers[warp.barriers[std::countr_zero(strand.lanes)]] == &barrier) {
                waiting.push_back({&warp, &strand});
            }
        }
    }
    return waiting;
}

void Barriers::reportApart(const Waiting& one, const Waiting& other, std::string_view consequence) {
    const Execution first = m_program.executionOf(*one.warp, *one.strand);
    const Execution second = m_program.executionOf(*other.warp, *other.strand);
    Trace& trace = m_machine.trace;
    trace.report({.kind = Finding::Kind::BarrierDivergence,
                  .line = first.line(),
                  .thread = firstThreadOf(first),
                  .other = firstThreadOf(second),
                  .otherLine = second.line(),
                  .access = m_machine.now()},
                 [&] {
                     return fmt::format("{} waits here, but {} waits {}; {}", trace.nameOf(firstThreadOf(first)),
                                        trace.nameOf(firstThreadOf(second)),
                                        first.line() == second.line() ? "at another use of this line"
                                                                      : fmt::format("on line {}", second.line()),
                                        consequence);
                 });
}

/// `__syncthreads` must be the same call for all threads. One that has returned is not waited for.
void Barriers::checkDivergence(std::span<const Waiting> waiting) {
    const Execution first = m_program.executionOf(*waiting.front().warp, *waiting.front().strand);
    const bool isAligned = first.instruction.opcode.starts_with("bar.") || has(first.instruction, ".aligned");
    for (const Waiting& other : waiting) {
        if (isAligned && (other.strand->context != waiting.front().strand->context ||
                          other.strand->at != waiting.front().strand->at)) {
            reportApart(waiting.front(), other, "all threads of a block must reach the same barrier");
        }
    }
    Trace& trace = m_machine.trace;
    for (const Warp& warp : m_warps) {
        const Mask gone = warp.launched & ~warp.live;
        const Mask skipping = gone & ~warp.returned;
        if (skipping != 0) {
            const ThreadId other{m_machine.block, warp.number * warpSize + std::countr_zero(skipping)};
            trace.report({.kind = Finding::Kind::BarrierDivergence,
                          .line = first.line(),
                          .thread = firstThreadOf(first),
                          .other = other,
                          .access = m_machine.now()},
                         [&] {
                             return fmt::format("{} waits at a barrier that {} skips",
                                                trace.nameOf(firstThreadOf(first)), trace.nameOf(other));
                         });
        } else if (gone != 0) {
            trace.note(
                fmt::format("Some threads return before the barrier on line {}. Since Volta it does not wait for them.",
                            first.line()));
        }
    }
}

/// `bar.red` counts or combines a predicate, which is its last argument.
void Barriers::giveResults(std::span<const Waiting> waiting) {
    Bits ayes = 0;
    Bits all = 0;
    std::vector<Execution> reducing;
    for (const auto& [warp, strand] : waiting) {
        if (const Execution execution = m_program.executionOf(*warp, *strand); has(execution.instruction, ".red")) {
            const Lanes votes = execution.read(execution.term(execution.instruction.arguments.size() - 1));
            forEachLane(strand->lanes, [&](int lane) { ayes += votes[lane] & 1; });
            all += std::popcount(strand->lanes);
            reducing.push_back(execution);
        }
    }
    for (const Execution& execution : reducing) {
        const bool holds = has(execution.instruction, ".and") ? ayes == all : ayes > 0;
        Lanes results;
        results.fill(has(execution.instruction, ".popc") ? ayes : static_cast<Bits>(holds));
        execution.write(execution.term(0), results);
    }
}

void Barriers::open() {
    for (Barrier& barrier : m_barriers) {
        if (!barrier.isInUse || !isComplete(barrier)) {
            continue;
        }
        const std::vector<Waiting> waiting = waitingAt(barrier);
        if (barrier.expected == 0 && !waiting.empty()) {
            checkDivergence(waiting);
            m_machine.ordering.syncBlock(m_machine.now());
        }
        giveResults(waiting);
        m_machine.trace.barriers.push_back(
            {m_machine.block,
             waiting.empty() ? 0 : m_program.executionOf(*waiting.front().warp, *waiting.front().strand).line()});
        for (const auto& [warp, strand] : waiting) {
            if (barrier.known) {
                m_machine.ordering.learn(warp->number, strand->lanes, barrier.known);
            }
            strand->state = State::Ready;
            ++strand->at;
        }
        ++m_machine.barriers;
        barrier = {};
    }
}

void Barriers::reportDeadlock() {
    std::vector<Waiting> waiting;
    for (Warp& warp : m_warps) {
        for (Strand& strand : warp.strands) {
            waiting.push_back({&warp, &strand});
        }
    }
    const auto apart = std::ranges::find_if(waiting, [&](const Waiting& other) {
        return other.strand->context != waiting.front().strand->context ||
               other.strand->at != waiting.front().strand->at;
    });
    if (apart == waiting.end()) {
        m_program.executionOf(*waiting.front().warp, *waiting.front().strand)
            .halt(Finding::Kind::BarrierDivergence, "waits for threads that never come");
    }
    reportApart(waiting.front(), *apart, "each needs the other, so neither goes on");
    throw Halt();
}

} // namespace warplens::trace
