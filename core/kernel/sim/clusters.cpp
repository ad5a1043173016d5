#include "core/kernel/sim/clusters.hpp"

#include "core/base/text.hpp"
#include "core/kernel/sim/array_access.hpp"
#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

SyncPoint barrierOfCluster(const Execution& execution) {
    return {SyncPoint::Kind::ClusterBarrier, execution.block.cluster->blocks.front()};
}

void openClusterBarrier(const Execution& execution) {
    Cluster& cluster = *execution.block.cluster;
    if (absentFromBarrier(cluster) > 0) {
        return;
    }
    for (Block* const block : cluster.blocks) {
        for (Warp& warp : block->warps) {
            warp.pastClusterBarrier |= std::exchange(warp.atClusterBarrier, 0);
        }
    }
    ++cluster.phase;
    ++execution.launch.phasesCompleted;
    noteChange(execution);
    execution.launch.notify(&Observer::phaseCompleted, execution, barrierOfCluster(execution));
}

bool waitAtClusterBarrier(const Execution& execution) {
    Warp& warp = execution.warp;
    // The last thread that was missing may have left the kernel since.
    if ((execution.lanes & ~warp.pastClusterBarrier) != 0) {
        openClusterBarrier(execution);
    }
    if ((execution.lanes & ~warp.pastClusterBarrier) != 0) {
        notePoll(execution, {&execution.block.cluster->phase, 1}, false);
        warp.awaited = barrierOfCluster(execution);
        return false;
    }
    warp.pastClusterBarrier &= ~execution.lanes;
    warp.awaited.reset();
    execution.launch.notify(&Observer::phaseAwaited, execution, barrierOfCluster(execution), std::size_t{0});
    return true;
}

} // namespace

Bits addressInBlock(const Execution& execution, Bits address, Bits rank) {
    if (const std::int64_t blocks = execution.launch.setup.cluster.count(); std::cmp_greater_equal(rank, blocks)) {
        execution.halt(Finding::Kind::OutOfBounds, fmt::format("names the block of rank {}, but its cluster has {}",
                                                               rank, counted(blocks, "block")));
    }
    return ownerOf(execution, address).second + (rank == execution.block.rank ? 0 : (rank + 1) << addresses::rankShift);
}

int absentFromBarrier(const Cluster& cluster) {
    int threads = 0;
    for (const Block* const block : cluster.blocks) {
        for (const Warp& warp : block->warps) {
            threads += std::popcount(warp.live & ~warp.atClusterBarrier);
        }
    }
    return threads;
}

Operation decoders::mapAddress(const Decoding& decoding) {
    const auto run = [space = decoding.opcode.space()](const Execution& execution) {
        Lanes mapped = execution.addressesOf(1, space);
        const Lanes ranks = execution.read(execution.term(2));
        forEachLane(execution.lanes, [&](int lane) {
            const Bits address = addressInBlock(execution.only(maskOf(lane)), mapped[lane], ranks[lane] & 0xFFFFFFFF);
            mapped[lane] = space == Space::Shared ? addresses::toShared(address) : address;
        });
        execution.write(execution.term(0), mapped);
    };
    return {
        Operation::Kind::PerLane,
        run,
        {.sources = {decoding.terms(1).front(), decoding.terms(2).front()}, .targets = {decoding.terms(0).front()}}};
}

Operation decoders::rankOfAddress(const Decoding& decoding) {
    const auto run = [space = decoding.opcode.space()](const Execution& execution) {
        Lanes ranks = execution.addressesOf(1, space);
        std::ranges::for_each(ranks, [&](Bits& address) { address = ownerOf(execution, address).first->rank; });
        execution.write(execution.term(0), ranks);
    };
    return {Operation::Kind::PerLane,
            run,
            {.sources = {decoding.terms(1).front()}, .targets = {decoding.terms(0).front()}}};
}

Operation decoders::clusterBarrier(const Decoding& decoding) {
    if (decoding.opcode.has("wait")) {
        return {.kind = Operation::Kind::PerLane, .attempt = waitAtClusterBarrier};
    }
    return {Operation::Kind::PerLane, [releases = !decoding.opcode.has("relaxed")](const Execution& execution) {
                Warp& warp = execution.warp;
                if (const Mask twice = execution.lanes & (warp.atClusterBarrier | warp.pastClusterBarrier)) {
                    execution.only(twice).report(
                        Finding::Kind::Undefined,
                        "arrives at the cluster's barrier again, without having waited for it");
                }
                warp.atClusterBarrier |= execution.lanes;
                warp.pastClusterBarrier &= ~execution.lanes;
                execution.launch.trace.hasPipelines = true;
                noteChange(execution);
                execution.launch.notify(&Observer::arrived, execution, barrierOfCluster(execution), releases);
                openClusterBarrier(execution);
            }};
}

} // namespace warplens::trace
