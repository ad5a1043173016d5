#include "core/kernel/sim/barriers.hpp"

#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/observer.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

using Reduction = BarrierModifiers::Reduction;

/// A barrier counts whole warps, and does not wait for threads that have left the kernel.
bool isComplete(const Block& block, const Barrier& barrier) {
    Bits threads = 0;
    bool hasAll = true;
    for (const Warp& warp : block.warps) {
        const bool isThere = (warp.live & ~barrier.arrived[warp.number]) == 0;
        threads += isThere && barrier.arrived[warp.number] != 0 ? warpSize : 0;
        hasAll = hasAll && isThere;
    }
    return hasAll || (barrier.expected > 0 && threads >= barrier.expected);
}

/// `bar.red` counts or combines a predicate, which is its last argument.
void giveResults(std::span<const Execution> waiting) {
    const auto reductionOf = [](const Execution& execution) { return execution.counter.operation().barrier.reduction; };
    Bits ayes = 0;
    Bits all = 0;
    for (const Execution& execution : waiting) {
        if (reductionOf(execution) != Reduction::None) {
            const Lanes votes = execution.read(execution.term(execution.instruction.arguments.size() - 1));
            forEachLane(execution.lanes, [&](int lane) { ayes += votes[lane] & 1; });
            all += std::popcount(execution.lanes);
        }
    }
    for (const Execution& execution : waiting) {
        if (const Reduction reduction = reductionOf(execution); reduction != Reduction::None) {
            const bool holds = reduction == Reduction::All ? ayes == all : ayes > 0;
            Lanes results;
            results.fill(reduction == Reduction::Count ? ayes : static_cast<Bits>(holds));
            execution.write(execution.term(0), results);
        }
    }
}

void open(LaunchState& launch, Block& block, std::size_t number) {
    std::vector<Execution> waiting;
    for (Warp& warp : block.warps) {
        for (WarpSplit& split : warp.splits) {
            if (split.state == WarpSplit::State::AtBarrier && split.lanes != 0 &&
                warp.barriers[std::countr_zero(split.lanes)] == number) {
                waiting.emplace_back(launch, block, warp, split.counter, split.lanes);
                split = {split.lanes, split.counter.next()};
            }
        }
    }
    giveResults(waiting);
    launch.notify(&Observer::barrierCompleted, BarrierCompletion{block, number, waiting});
    ++block.barriersPassed;
    block.barriers[number] = {};
    block.barriersInUse &= ~(1U << number);
}

} // namespace

Operation decoders::barrier(const Decoding& decoding) {
    const ptx::Opcode& opcode = decoding.opcode;
    const std::optional<std::size_t> reduction = opcode.choice({"popc", "and", "or"});
    // Its result is written, and its last operand read, only when the barrier opens.
    if (reduction && decoding.terms(0).front().kind != ptx::Term::Kind::Register) {
        throw ptx::Unsupported("its destination is not a register");
    }
    if (decoding.terms(decoding.instruction.arguments.size() - 1).front().kind == ptx::Term::Kind::Name) {
        throw ptx::Unsupported("its last operand is neither a register nor a number");
    }
    return {.kind = Operation::Kind::Barrier,
            .barrier = {.waits = !opcode.has("arrive"),
                        .isAligned = opcode.name() == "bar" || opcode.has("aligned"),
                        .reduction = reduction ? static_cast<Reduction>(*reduction + 1) : Reduction::None}};
}

void arriveAtBarrier(const Execution& execution, const BarrierModifiers& form) {
    Block& block = execution.block;
    Warp& warp = execution.warp;
    // `bar.red` has a destination before the barrier's number, and a predicate after its count.
    const std::size_t first = form.reduction != Reduction::None ? 1 : 0;
    const auto operand = [&](std::size_t place) {
        return execution.read(execution.term(place))[execution.firstLane()] & 0xFFFFFFFF;
    };
    const Bits number = operand(first);
    const Bits expected = execution.instruction.arguments.size() > 1 + 2 * first ? operand(first + 1) : 0;
    if (number >= block.barriers.size()) {
        execution.halt(Finding::Kind::BarrierDivergence,
                       fmt::format("names barrier {}, but barriers are numbered from 0 to 15", number));
    }
    if (expected % warpSize != 0 || expected > block.warps.size() * warpSize) {
        execution.halt(
            Finding::Kind::BarrierDivergence,
            fmt::format(
                "waits for {} threads, but that count must be a whole number of warps, and no more than the block has",
                expected));
    }
    forEachLane(execution.lanes, [&](int lane) { warp.barriers[lane] = static_cast<std::uint8_t>(number); });
    Barrier& barrier = block.barriers[number];
    block.barriersInUse |= 1U << number;
    barrier.expected = expected;
    barrier.arrived[warp.number] |= execution.lanes;
    for (const auto& [marker, space] :
         {std::pair(Marker::GlobalBarrier, Space::Global), {Marker::LocalBarrier, Space::Shared}}) {
        barrier.onlyOrders = warp.takeMark(marker, execution.lanes) ? space : barrier.onlyOrders;
    }
    execution.launch.notify(&Observer::barrierReached, execution, static_cast<std::size_t>(number));
}

void openBarriers(LaunchState& launch, Block& block) {
    for (std::uint32_t left = block.barriersInUse; left != 0; left &= left - 1) {
        if (const std::size_t number = std::countr_zero(left); isComplete(block, block.barriers[number])) {
            open(launch, block, number);
        }
    }
}

} // namespace warplens::trace
