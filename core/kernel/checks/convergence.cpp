#include "core/kernel/checks/convergence.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

template <class Describe>
void reportAgainst(const Execution& execution, Finding::Kind kind, ThreadId other, std::int32_t otherLine,
                   const Describe& describe) {
    Trace& trace = execution.launch.trace;
    Finding finding = execution.findingOf(kind, execution.firstLane());
    finding.other = other;
    finding.otherLine = otherLine;
    trace.report(finding, [&] { return describe(trace.nameOf(finding.thread), trace.nameOf(other)); });
}

/// `__syncthreads` must be the same call for all threads.
void checkSameCall(std::span<const Execution> waiting) {
    const Execution& first = waiting.front();
    for (const Execution& other : waiting) {
        if (other.counter == first.counter) {
            continue;
        }
        reportAgainst(first, Finding::Kind::BarrierDivergence, other.threadOf(other.firstLane()), other.line(),
                      [&](const std::string& one, const std::string& two) {
                          const Wording& wording = first.launch.trace.wording;
                          return fmt::format(
                              "{} waits here, but {} waits {}; all {}s of a {} must reach the same barrier", one, two,
                              first.line() == other.line() ? "at another use of this line"
                                                           : "on " + first.launch.module.lines.nameOf(other.line()),
                              wording.thread(), wording.block());
                      });
    }
}

void checkNobodySkips(const Execution& first) {
    const bool isSycl = first.launch.setup.launch.isSycl();
    for (const Warp& warp : first.block.warps) {
        const Mask gone = warp.launched & ~warp.live;
        const Mask skipping = isSycl ? gone : gone & ~warp.marked(Marker::Return);
        if (skipping != 0) {
            reportAgainst(first, Finding::Kind::BarrierDivergence,
                          {first.block.number, warp.number * warpSize + std::countr_zero(skipping)}, 0,
                          [&](const std::string& one, const std::string& two) {
                              return fmt::format("{} waits at a barrier that {} skips{}", one, two,
                                                 isSycl ? "; in SYCL, even a work-item that has returned must reach it"
                                                        : "");
                          });
        } else if (gone != 0) {
            first.launch.trace.note(fmt::format("Some threads return before the barrier on {}. On Volta and later "
                                                "GPUs, the barrier does not wait for them.",
                                                first.launch.module.lines.nameOf(first.line())));
        }
    }
}

void checkMasks(const Execution& execution, const Operation& operation) {
    const Warp& warp = execution.warp;
    Mask members = 0;
    forEachLane(execution.lanes, [&](int lane) { members |= warp.exchangeInputs[lane].members; });
    if (const Mask outsiders = lanesWhere(
            execution.lanes, [&](int lane) { return (warp.exchangeInputs[lane].members & maskOf(lane)) == 0; })) {
        execution.only(outsiders).report(Finding::Kind::Undefined,
                                         fmt::format("gives the mask {:#x}, which leaves out its own lane",
                                                     warp.exchangeInputs[std::countr_zero(outsiders)].members));
    }
    if (const Mask missing = members & warp.launched & ~execution.lanes;
        missing != 0 && execution.launch.setup.launch.isSycl()) {
        reportAgainst(execution, operation.exchange ? Finding::Kind::Undefined : Finding::Kind::BarrierDivergence,
                      execution.threadOf(std::countr_zero(missing)), 0,
                      [](const std::string& one, const std::string& two) {
                          return fmt::format("{} is at a collective of its sub-group that {} does not reach", one, two);
                      });
    }
}

} // namespace

void ConvergenceCheck::barrierCompleted(const BarrierCompletion& completion) {
    if (completion.barrier().expected > 0 || completion.waiting.empty()) {
        return;
    }
    const Execution& first = completion.waiting.front();
    if (first.counter.operation().barrier.isAligned) {
        checkSameCall(completion.waiting);
    }
    checkNobodySkips(first);
}

void ConvergenceCheck::collectiveStarted(const Execution& execution, const Operation& operation) {
    if (operation.kind == Operation::Kind::Exchange) {
        checkMasks(execution, operation);
    } else if (execution.lanes != allLanes) {
        const std::string& opcode = execution.instruction.opcode;
        execution.report(Finding::Kind::Undefined,
                         fmt::format("runs {} with {} of the 32 lanes of its warp, but all must run it together",
                                     opcode.substr(0, opcode.find(".sync")), std::popcount(execution.lanes)));
    }
}

} // namespace warplens::trace
