#include "core/kernel/sim/scheduler.hpp"

#include "core/kernel/sim/barriers.hpp"
#include "core/kernel/sim/calls.hpp"
#include "core/kernel/sim/deadlocks.hpp"
#include "core/kernel/sim/observer.hpp"
#include "core/kernel/sim/progress.hpp"
#include "core/kernel/sim/warp_turn.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

#include <list>

namespace warplens::trace {
namespace {

/// A block is set aside after this many rounds in which it has only polled.
constexpr int idleRoundsToWait = 8;
/// A block that also changes memory while it polls, for instance by counting its tries, is set aside after its limit on
/// instructions divided by this number.
constexpr std::int64_t slicesOfSteps = 16;
constexpr std::size_t maxResidentBytes = std::size_t{1} << 29;

/// How many blocks an H100 runs at once, going by their threads and their shared memory. No earlier GPU holds more.
std::int64_t residencyOf(const Setup& setup) {
    constexpr std::int64_t multiprocessors = 132;
    constexpr std::int64_t sharedBytes = 228 * std::int64_t{1024};
    const std::int64_t warps = (setup.launch.block.count() + warpSize - 1) / warpSize;
    return multiprocessors * std::clamp<std::int64_t>(std::min(64 / warps, sharedBytes / setup.sharedBytes), 1, 32);
}

std::size_t memoryBytesOf(const Block& block) {
    std::size_t bytes = block.shared.size();
    for (const Warp& warp : block.warps) {
        bytes += sizeof warp + warp.registers.size() * sizeof(Lanes) + warpSize * warp.stacks.size();
    }
    return bytes;
}

/// A hash of everything that decides what the block does next, apart from memory.
Bits digestOf(const Block& block) {
    Bits hash = 0;
    for (const Warp& warp : block.warps) {
        // Lanes that have left hold whatever an instruction of the whole warp leaves there.
        const auto add = [&](const auto& values) {
            forEachLane(warp.live, [&](int lane) { hash = hashed(hash, values[lane]); });
        };
        for (std::size_t row = RegisterFile::fixedRows; row < warp.registers.size(); ++row) {
            add(warp.registers.lanes(row));
        }
        std::ranges::for_each(warp.stacks.words(), add);
        for (const WarpSplit& split : warp.splits) {
            hash = hashed(hashed(hashed(hash, split.lanes), split.counter.context->hash), split.counter.at);
        }
    }
    return hash;
}

/// Brent's cycle detection over the states of a block. A block that returns to an earlier state, with memory unchanged,
/// will loop for ever.
class CycleDetector {
public:
    void observe(const Block& block, std::int64_t memoryVersion) {
        if (std::exchange(m_memoryVersion, memoryVersion) != memoryVersion) {
            m_observed = 0;
        }
        const Bits digest = digestOf(block);
        m_isCycling = m_observed > 0 && digest == m_saved;
        m_saved = std::has_single_bit(++m_observed) ? digest : m_saved;
    }
    [[nodiscard]] bool isCycling(std::int64_t memoryVersion) const {
        return m_isCycling && m_memoryVersion == memoryVersion;
    }

private:
    std::int64_t m_memoryVersion = -1;
    Bits m_observed = 0;
    Bits m_saved = 0;
    bool m_isCycling = false;
};

class Scheduler {
public:
    Scheduler(LaunchState& launch, const Portion& portion)
        : m_launch(launch), m_portion(portion), m_residency(residencyOf(launch.setup)),
          m_clusterSize(portion.onlyBlock ? 1 : launch.setup.cluster.count()), m_clusters(portion.clusters.size()) {}

    /// Runs the launch. After a block has been set aside, new blocks come first, because it may be waiting for all of
    /// them, as at a barrier of the whole grid.
    void run() {
        for (bool hasFinishedOne = false; m_started < m_clusters || !m_resident.empty();) {
            if (m_resident.empty() && m_started > 0 && m_portion.isEnough && m_portion.isEnough(m_launch.trace)) {
                return;
            }
            const bool mayStart = canStartCluster() && (m_resident.empty() || waitsOnGlobal(m_resident.front()));
            Block* block = m_clusterSize > 1 && !m_resident.empty() ? wokenBlockIn(m_resident.front()) : nullptr;
            block = block == nullptr && (hasFinishedOne || !mayStart) ? wokenBlock() : block;
            if (block == nullptr && mayStart) {
                block = &startCluster();
            }
            hasFinishedOne = block != nullptr ? runBlock(*block) : probeWaitingBlocks();
        }
    }

private:
    /// A block, with what the scheduler remembers about it. A slot's memory is reused by one block after another.
    struct Slot {
        Block block;
        CycleDetector cycles;
        ProgressTrial trial;
        std::int64_t trialStart =
            0; ///< The number of instructions at which the next trial, or the present one, starts.
        std::int64_t stretchEnd = 0;
        bool isInSecondStretch = false;
    };

    [[nodiscard]] std::int64_t residentBlocks() const { return std::ssize(m_slots) - std::ssize(m_freeSlots); }
    /// False if the cluster waits only for its own threads, which no further cluster could help.
    [[nodiscard]] static bool waitsOnGlobal(const Cluster& cluster) {
        return std::ranges::any_of(
            cluster.blocks, [](const Block* block) { return !block->isFinished() && block->polling.waitsOnGlobal; });
    }
    [[nodiscard]] bool canStartCluster() const {
        return m_started < m_clusters && std::ssize(m_resident) < m_residency / m_clusterSize;
    }

    std::uint32_t nextCluster() {
        const std::vector<NumberSet::Range>& ranges = m_portion.clusters.ranges();
        const NumberSet::Range range = ranges[m_launch.isReversed ? ranges.size() - 1 - m_range : m_range];
        const std::int64_t number =
            m_launch.isReversed ? range.end - 1 - m_startedInRange : range.begin + m_startedInRange;
        ++m_started;
        if (++m_startedInRange == range.end - range.begin) {
            ++m_range;
            m_startedInRange = 0;
        }
        return static_cast<std::uint32_t>(number);
    }

    /// Starts the next cluster, and returns its block that runs first.
    Block& startCluster() {
        if (!m_slots.empty() && residentBlocks() * memoryBytesOf(m_slots.front().block) > maxResidentBytes) {
            throw InputError(fmt::format("the launch is too large to trace: {} blocks wait for later ones, and their "
                                         "registers and local variables are past the limit of {} MiB",
                                         residentBlocks(), maxResidentBytes >> 20U),
                             "trace a smaller grid");
        }
        const std::uint32_t number = nextCluster();
        m_launch.trace.clusters.insert(number);
        Cluster& cluster = m_resident.emplace_front();
        for (std::int64_t rank = 0; rank < m_clusterSize; ++rank) {
            const std::int64_t block = m_portion.onlyBlock.value_or(m_launch.setup.blockOf(number, rank));
            cluster.blocks.push_back(&startBlock(static_cast<std::uint32_t>(block), cluster));
        }
        return *(m_launch.isReversed ? cluster.blocks.back() : cluster.blocks.front());
    }

    void addSlot() {
        const Dim3& size = m_launch.trace.block;
        Block& block = m_slots.emplace_back().block;
        block.slot = m_slots.size() - 1;
        block.warps.resize((size.count() + warpSize - 1) / warpSize);
        for (std::uint32_t number = 0; Warp & warp : block.warps) {
            warp.number = number++;
            const std::int64_t first = std::int64_t{warp.number} * warpSize;
            warp.launched = allLanes >> std::max<std::int64_t>(0, first + warpSize - size.count());
            warp.registers.grow(RegisterFile::fixedRows);
            std::ignore = warp.registers.lanes(RegisterFile::zeroRow);
            for (std::size_t axis = 0; axis < size.sides.size(); ++axis) {
                Lanes indices;
                forEachLane(warp.launched, [&](int lane) { indices[lane] = size.placeOf(first + lane)[axis]; });
                warp.registers.write(RegisterFile::threadIndexRows + axis, indices, warp.launched, warp.launched);
            }
        }
        m_freeSlots.push_back(block.slot);
    }

    Block& startBlock(std::uint32_t number, Cluster& cluster) {
        if (m_freeSlots.empty()) {
            addSlot();
        }
        Slot& slot = m_slots[m_freeSlots.back()];
        m_freeSlots.pop_back();
        slot.cycles = {};
        slot.trialStart = TracePlan::defaultMaxSteps;
        Block& block = slot.block;
        block = {number, m_launch.trace.grid.placeOf(number), block.slot, std::move(block.warps),
                 std::move(block.shared)};
        block.cluster = &cluster;
        block.rank = static_cast<std::uint32_t>(cluster.blocks.size());
        block.ordinal = static_cast<std::uint32_t>(m_launch.trace.tracedBlocks++);
        block.shared.assign(m_launch.setup.sharedBytes, 0);
        m_launch.notify(&Observer::blockStarted, block);
        for (std::int64_t thread = number * m_launch.trace.block.count(); Warp & warp : block.warps) {
            warp.live = warp.launched;
            warp.copyGroups = {};
            warp.marks = {};
            warp.hasPolled = false;
            warp.branchesSincePoll = 0;
            warp.productGroups = warp.productGroupsDone = warp.atClusterBarrier = warp.pastClusterBarrier = 0;
            warp.awaited.reset();
            for (std::size_t axis = 0; axis < block.place.size(); ++axis) {
                warp.registers.setUniform(RegisterFile::blockIndexRows + axis, block.place[axis]);
            }
            std::ranges::generate(warp.stackAddresses, [&] { return addresses::stackOf(thread++); });
            enterKernel(m_launch, block, warp);
        }
        return block;
    }

    /// A block is retired with the last of its cluster, since the others may still reach its shared memory.
    void retire(const Block& last) {
        const Cluster* const cluster = last.cluster;
        if (std::ranges::all_of(cluster->blocks, &Block::isFinished)) {
            for (const Block* const block : cluster->blocks) {
                m_launch.notify(&Observer::blockFinished, *block);
                m_freeSlots.push_back(block->slot);
            }
            m_resident.remove_if([&](const Cluster& resident) { return &resident == cluster; });
        }
    }

    static Block* wokenBlockIn(const Cluster& cluster) {
        const auto hasChanged = [](const auto& watched) { return *watched.first != watched.second; };
        for (Block* const block : cluster.blocks) {
            if (!block->isFinished() &&
                (block->steps == 0 || std::ranges::any_of(block->polling.watched, hasChanged))) {
                block->polling = {};
                return block;
            }
        }
        return nullptr;
    }

    /// A resident block that can go on. Those that started last come first, since earlier ones tend to wait for them.
    Block* wokenBlock() {
        for (const Cluster& cluster : m_resident) {
            if (Block* const block = wokenBlockIn(cluster)) {
                return block;
            }
        }
        return nullptr;
    }

    /// Is called when no watched byte has changed. A loop may still end by itself, so each block runs a little further,
    /// unless it is known to loop for ever. Returns true if a block has finished.
    bool probeWaitingBlocks() {
        const std::int64_t version = m_launch.memoryVersion;
        std::vector<Block*> blocks;
        for (const Cluster& cluster : m_resident) {
            std::ranges::copy_if(cluster.blocks, std::back_inserter(blocks), [&](const Block* block) {
                return !block->isFinished() && !m_slots[block->slot].cycles.isCycling(version);
            });
        }
        if (blocks.empty()) {
            const Cluster& stuck = waitsOnGlobal(m_resident.front()) ? m_resident.back() : m_resident.front();
            Block& first = **std::ranges::find(stuck.blocks, false, &Block::isFinished);
            reportWaitsForPhases(m_launch, first);
            reportEndlessPolling(m_launch, first, residentBlocks(),
                                 waitsOnGlobal(stuck) ? (m_clusters - m_started) * m_clusterSize : 0);
        }
        const std::int64_t before = m_launch.trace.work.steps;
        const std::int64_t phases = m_launch.phasesCompleted;
        bool hasFinishedOne = false;
        for (Block* const block : blocks) {
            if (runBlock(*block)) {
                hasFinishedOne = true;
            } else {
                m_slots[block->slot].cycles.observe(*block, m_launch.memoryVersion);
            }
        }
        m_probedSteps = hasFinishedOne || m_launch.phasesCompleted != phases
                            ? 0
                            : m_probedSteps + m_launch.trace.work.steps - before;
        requireSteps(*blocks.front(), m_probedSteps);
        return hasFinishedOne;
    }

    [[noreturn]] void reportEndless(Block& block, std::int64_t steps) {
        // A loop that waits for a phase may count its tries, or watch the clock.
        if (block.polling.isWatching) {
            reportWaitsForPhases(m_launch, block);
        }
        busiestLanesOf(m_launch, block)
            .halt(
                Finding::Kind::StepLimit,
                fmt::format("is still running after {} instructions of its block, so this loop may be endless", steps));
    }

    void requireSteps(Block& block, std::int64_t steps) {
        if (steps > m_launch.setup.launch.maxSteps && !block.isFinished()) {
            reportEndless(block, steps);
        }
    }

    /// Puts a long block on trial each time that the number of its instructions has doubled.
    void requireProgress(Block& block) {
        Slot& slot = m_slots[block.slot];
        if (block.steps < (block.trial != nullptr ? slot.stretchEnd : slot.trialStart) || block.isFinished()) {
            return;
        }
        slot.stretchEnd = block.steps + slot.trialStart / slicesOfSteps;
        if (block.trial == nullptr) {
            slot.trial = {};
            slot.isInSecondStretch = false;
            block.trial = &slot.trial;
        } else if (!std::exchange(slot.isInSecondStretch, true)) {
            slot.trial.startSecondStretch();
        } else if (slot.trial.hasSeenProgress()) {
            block.trial = nullptr;
            slot.trialStart *= 2;
        } else {
            reportEndless(block, block.steps);
        }
    }

    /// Each warp gets one turn.
    void runRound(Block& block) {
        const std::int64_t before = block.steps;
        for (std::size_t i = 0; i < block.warps.size(); ++i) {
            takeTurn(m_launch, block, block.warps[m_launch.isReversed ? block.warps.size() - 1 - i : i]);
            openBarriers(m_launch, block);
        }
        m_launch.notify(&Observer::roundFinished, block);
        if (m_launch.setup.launch.maxSteps == TracePlan::defaultMaxSteps) {
            requireProgress(block);
        } else {
            requireSteps(block, block.steps);
        }
        if (block.steps == before &&
            std::ranges::none_of(block.warps, [&](Warp& warp) { return forceCollectives(m_launch, block, warp); })) {
            reportStuckBlock(m_launch, block);
        }
    }

    /// Returns true if the block has finished, and false if it has been set aside.
    bool runBlock(Block& block) {
        Polling& polling = block.polling;
        if (block.steps > 0) {
            m_launch.trace.blocksAtOnce = std::max(m_launch.trace.blocksAtOnce, residentBlocks());
        }
        int idleRounds = 0;
        const std::int64_t sliceEnd = block.steps + m_launch.setup.launch.maxSteps / slicesOfSteps;
        for (bool isPreempted = false; !block.isFinished();) {
            if (idleRounds >= idleRoundsToWait || isPreempted) {
                return false;
            }
            runRound(block);
            isPreempted = polling.hasYielded && polling.hasPolledGlobal && block.steps > sliceEnd;
            idleRounds =
                polling.hasProgressed || polling.hasWatchedMore ? 0 : idleRounds + (polling.hasYielded ? 1 : 0);
            if (polling.hasProgressed) {
                polling = {};
            }
            polling.waitsOnGlobal = polling.waitsOnGlobal || isPreempted;
            polling.isWatching = polling.isWatching || polling.hasYielded;
            polling.hasYielded = polling.hasPolledGlobal = polling.hasWatchedMore = false;
        }
        retire(block);
        return true;
    }

    LaunchState& m_launch;
    const Portion& m_portion;
    std::int64_t m_residency;
    std::int64_t m_clusterSize;
    std::int64_t m_clusters;
    std::int64_t m_started = 0;
    std::size_t m_range = 0; ///< How many of the portion's ranges have been started in full.
    std::int64_t m_startedInRange = 0;
    /// The instructions executed while all blocks were waiting, since a block last finished.
    std::int64_t m_probedSteps = 0;
    std::list<Cluster> m_resident; ///< The one that started last comes first.
    std::deque<Slot> m_slots;
    std::vector<std::size_t> m_freeSlots;
};

} // namespace

void simulate(LaunchState& launch, const Portion& portion) {
    try {
        Scheduler(launch, portion).run();
    } catch (const Halt&) {
        launch.trace.isComplete = false;
    }
}

} // namespace warplens::trace
