#include "core/kernel/sim/deadlocks.hpp"

#include "core/base/text.hpp"
#include "core/kernel/sim/clusters.hpp"
#include "core/kernel/sim/mbarriers.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

using State = WarpSplit::State;

struct Waiting {
    Execution execution;
    State state;
};

std::vector<Waiting> splitsOf(LaunchState& launch, Block& block) {
    std::vector<Waiting> all;
    for (Warp& warp : block.warps) {
        for (const WarpSplit& split : warp.splits) {
            if (split.lanes != 0) {
                all.push_back({{launch, block, warp, split.counter, split.lanes}, split.state});
            }
        }
    }
    return all;
}

/// The barrier at which the lanes wait, if that has a count of threads.
const Barrier* countedBarrierOf(const Waiting& waiting) {
    const Execution& at = waiting.execution;
    const Barrier& barrier = at.block.barriers[at.warp.barriers[at.firstLane()]];
    return waiting.state == State::AtBarrier && barrier.expected > 0 ? &barrier : nullptr;
}

/// Says where the lanes wait, as in "at barrier 1, where 32 of 64 threads have arrived".
std::string whereOf(const Waiting& waiting) {
    const Barrier* const barrier = countedBarrierOf(waiting);
    if (barrier == nullptr) {
        return "here";
    }
    int arrived = 0;
    std::ranges::for_each(barrier->arrived, [&](Mask lanes) { arrived += std::popcount(lanes); });
    return fmt::format("at barrier {}, where {} of {} threads have arrived",
                       barrier - waiting.execution.block.barriers.data(), arrived, barrier->expected);
}

/// Warps of one block that wait for one thing on one line.
struct PhaseWait {
    Execution first;
    SyncPoint point;
    Shortfall shortfall;
    int threads = 0;
};

Shortfall shortfallAt(const Execution& waiting, const SyncPoint& point) {
    if (point.kind == SyncPoint::Kind::Mbarrier) {
        return shortfallOf(waiting, point);
    }
    if (point.kind == SyncPoint::Kind::ClusterBarrier) {
        return {"the cluster's barrier, which lacks " + counted(absentFromBarrier(*waiting.block.cluster), "thread")};
    }
    return {fmt::format("a group of wgmma that warp {} has not committed", point.index)};
}

std::vector<PhaseWait> phaseWaitsIn(LaunchState& launch, const Cluster& cluster) {
    std::vector<PhaseWait> waits;
    for (Block* const block : cluster.blocks) {
        for (const auto& [execution, state] : splitsOf(launch, *block)) {
            const std::optional<SyncPoint>& point = execution.warp.awaited;
            if (state != State::Yielding || !point) {
                continue;
            }
            const auto same = std::ranges::find_if(waits, [&, line = execution.line()](const PhaseWait& wait) {
                return wait.point == *point && wait.first.line() == line;
            });
            (same != waits.end() ? *same
                                 : waits.emplace_back(PhaseWait{execution, *point, shortfallAt(execution, *point)}))
                .threads += std::popcount(execution.lanes);
        }
    }
    return waits;
}

} // namespace

/// Warps may wait at different barriers if those have a thread count. Being stuck there is a deadlock, and not a
/// divergence.
void reportStuckBlock(LaunchState& launch, Block& block) {
    const std::vector<Waiting> all = splitsOf(launch, block);
    const auto counted = std::ranges::find_if(all, countedBarrierOf);
    const Waiting& one = counted != all.end() ? *counted : all.front();
    const Finding::Kind kind = counted != all.end() ? Finding::Kind::Deadlock : Finding::Kind::BarrierDivergence;
    const auto apart = std::ranges::find_if(
        all, [&](const Waiting& other) { return other.execution.counter != one.execution.counter; });
    if (apart == all.end()) {
        one.execution.halt(kind, fmt::format("waits {} for threads that never come", whereOf(one)));
    }
    Finding finding = one.execution.findingOf(kind, one.execution.firstLane());
    const ThreadId other = apart->execution.threadOf(apart->execution.firstLane());
    finding.other = other;
    finding.otherLine = apart->execution.line();
    launch.trace.report(finding, [&] {
        return fmt::format("{} waits {}, but {} waits {}; each needs the other, so neither can go on",
                           launch.trace.nameOf(finding.thread), whereOf(one), launch.trace.nameOf(other),
                           finding.line == finding.otherLine ? "at another use of this line"
                                                             : "on " + launch.trace.lines.nameOf(finding.otherLine));
    });
    throw Halt();
}

void reportWaitsForPhases(LaunchState& launch, const Block& block) {
    constexpr std::size_t maxListed = 4;
    const std::vector<PhaseWait> waits = phaseWaitsIn(launch, *block.cluster);
    if (waits.empty()) {
        return;
    }
    // A barrier whose bytes are wrong is the cause, and the other waits follow from it.
    const PhaseWait& cause = *std::ranges::max_element(waits, {}, [](const PhaseWait& wait) {
        return std::pair(wait.shortfall.isOfBytes, wait.point.kind == SyncPoint::Kind::Mbarrier);
    });
    Trace& trace = launch.trace;
    const auto describe = [&](const PhaseWait& wait) {
        return fmt::format("{}{} {} for {}", trace.nameOf(wait.first.threadOf(wait.first.firstLane())),
                           wait.threads > 1 ? fmt::format(" and {} more wait", wait.threads - 1) : " waits",
                           &wait == &cause ? "here" : "on " + trace.lines.nameOf(wait.first.line()),
                           wait.shortfall.text);
    };
    Finding finding = cause.first.findingOf(Finding::Kind::Deadlock, cause.first.firstLane());
    std::vector<std::string> parts{describe(cause)};
    for (const PhaseWait& wait : waits) {
        if (&wait != &cause && parts.size() < maxListed) {
            parts.push_back(describe(wait));
            finding.otherLine = finding.other ? finding.otherLine : wait.first.line();
            finding.other = finding.other.value_or(wait.first.threadOf(wait.first.firstLane()));
        }
    }
    trace.report(finding, [&] {
        return join(parts, "; ") + (cause.shortfall.isOfBytes
                                        ? "; expect_tx must name exactly the bytes that the copies bring, fill included"
                                        : "; no thread that could arrive is left to run, so check each barrier's count "
                                          "and each wait's parity");
    });
    throw Halt();
}

void reportEndlessPolling(LaunchState& launch, Block& block, std::int64_t runningBlocks, std::int64_t unstartedBlocks) {
    const std::string_view noun = launch.trace.wording.block();
    const std::string why =
        unstartedBlocks > 0
            ? fmt::format("an H100 holds only {} at once, and all of those wait, so the other {} cannot start",
                          counted(runningBlocks, noun), unstartedBlocks)
            : fmt::format("every {} that could change it has left the kernel or is waiting too",
                          launch.trace.wording.thread());
    busiestLanesOf(launch, block)
        .halt(Finding::Kind::Deadlock, fmt::format("waits in this loop for memory to change, but {}", why));
}

Execution busiestLanesOf(LaunchState& launch, Block& block) {
    const std::vector<Waiting> all = splitsOf(launch, block);
    return std::ranges::min_element(all, {}, &Waiting::state)->execution;
}

} // namespace warplens::trace
