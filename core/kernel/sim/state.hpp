#pragma once

// The simulator's state, at each level at which a GPU has some: warp, block, cluster and launch.

#include "core/kernel/sim/program.hpp"
#include "core/kernel/sim/stacks.hpp"

#include <map>

namespace warplens::trace {

class Observer;
class ProgressTrial;
class ValueObserver;

/// Lanes of a warp that are at the same instruction.
struct WarpSplit {
    enum class State : std::uint8_t {
        Ready,
        Yielding, ///< The lanes poll memory in a loop, so all other splits run first.
        AtBarrier,
        AtExchange,
        Converging, ///< The lanes wait for the rest of the warp, at an instruction such as `mma`.
    };

    Mask lanes = 0;
    ProgramCounter counter;
    State state = State::Ready;
};

/// Hints that the compiled source passes to the simulator as `pmevent N`, because PTX cannot express them. sycl.cuh
/// uses the same numbers.
enum class Marker : std::uint8_t {
    OnlyAcquires = 9,   ///< The next fence does not release.
    OnlyReleases = 10,  ///< The next fence does not acquire.
    GlobalBarrier = 11, ///< The next barrier orders only global memory.
    LocalBarrier = 12,  ///< The next barrier orders only shared memory.
    ThreadScope = 13,   ///< The next atomic or fence of block scope has only the scope of its own thread.
    WarpScope = 14,     ///< The next atomic or fence of block scope has only the scope of its warp.
    Return = 15,        ///< The lane leaves the kernel by a `return` statement.
};

struct Block;
struct Cluster;

/// Something that goes through phases, for which threads can wait.
struct SyncPoint {
    enum class Kind : std::uint8_t {
        Mbarrier,       ///< The index is its offset in shared memory.
        ClusterBarrier, ///< The owner is the cluster's first block.
        BulkReads,      ///< The reading of one thread's bulk groups. The index is the thread.
        BulkWrites,     ///< Their completion.
        Products,       ///< One warp's groups of wgmma. The index is the warp.
    };

    Kind kind = Kind::Mbarrier;
    const Block* owner = nullptr;
    std::uint32_t index = 0;

    bool operator==(const SyncPoint&) const = default;
};

struct Warp {
    std::uint32_t number = 0;
    Mask launched = 0; ///< The lanes that are threads of the block.
    Mask live = 0;     ///< The lanes that have not yet left the kernel.
    std::vector<WarpSplit> splits;

    RegisterFile registers;
    Stacks stacks;
    Lanes stackAddresses{};

    ExchangeInputs exchangeInputs;
    std::array<std::uint8_t, warpSize> barriers{};    ///< The number of the barrier at which each lane last arrived.
    std::array<std::uint32_t, warpSize> copyGroups{}; ///< How many groups of `cp.async` each lane has committed.
    std::array<Mask, 16> marks{};                     ///< The lanes that have passed each Marker.
    std::uint32_t productGroups = 0;                  ///< How many groups of wgmma the warp has committed.
    std::uint32_t productGroupsDone = 0;              ///< How many of them it has waited for.
    Mask atClusterBarrier = 0;                        ///< The lanes that have arrived in its present phase.
    Mask pastClusterBarrier = 0;      ///< The lanes whose phase is complete, and that have not yet waited for it.
    std::optional<SyncPoint> awaited; ///< What some lanes have last waited for in vain.
    /// True if, since its last backward branch, the warp has read memory that other threads may change.
    bool hasPolled = false;
    int branchesSincePoll = 0;

    [[nodiscard]] Mask marked(Marker marker) const { return marks[static_cast<std::size_t>(marker)]; }
    /// Removes a marker from `lanes`, and returns true if any of them had it.
    [[nodiscard]] bool takeMark(Marker marker, Mask lanes) {
        Mask& held = marks[static_cast<std::size_t>(marker)];
        return (std::exchange(held, held & ~lanes) & lanes) != 0;
    }
};

/// One of a block's 16 barriers.
struct Barrier {
    std::array<Mask, warpSize> arrived{}; ///< For each warp, the lanes that have arrived.
    Bits expected = 0;                    ///< How many threads must arrive, or 0 for the whole block.
    /// The one memory space that the barrier orders, if SYCL's `fence_space` limits it.
    std::optional<Space> onlyOrders;
};

/// The observations that tell a block which is waiting for memory to change from one which is doing work.
struct Polling {
    // The first four are about the current round, in which each warp gets one turn.
    bool hasProgressed = false;   ///< Memory has changed, a thread has left, or a warp has computed for a whole turn.
    bool hasYielded = false;      ///< Lanes have gone round a loop that polls.
    bool hasPolledGlobal = false; ///< Lanes have polled global memory, which other blocks can change.
    bool hasWatchedMore = false;  ///< Lanes have polled an address for the first time.

    bool waitsOnGlobal = false; ///< True if, since the last progress, lanes have polled global memory.
    bool isWatching = false;    ///< True if, since the last progress, there has been a round with nothing but polling.
    /// The bytes that have been polled since then, with the values that they had.
    std::unordered_map<const std::uint8_t*, std::uint8_t> watched;
};

/// What the simulator knows of an mbarrier beside its 64 bits.
struct MbarrierHistory {
    std::int64_t phase = 0;         ///< How many phases it has completed.
    std::int64_t expectedBytes = 0; ///< In the present phase.
};

struct Block {
    std::uint32_t number = 0;
    std::array<std::int64_t, 3> place{};
    /// An index that no other running block has. It is reused after the block finishes. Observers index their state by
    /// it.
    std::size_t slot = 0;

    std::vector<Warp> warps;
    std::vector<std::uint8_t> shared;
    std::array<Barrier, 16> barriers;
    std::uint32_t barriersInUse = 0; ///< Has one bit set for each barrier at which some thread has arrived.
    std::uint32_t barriersPassed = 0;
    std::uint32_t ordinal = 0;      ///< How many blocks of the run have started before it.
    std::int64_t steps = 0;         ///< How many instructions the block's warps have executed.
    std::size_t accesses = 0;       ///< How many accesses they have made to the arrays that a trace shows.
    ProgressTrial* trial = nullptr; ///< It is set while the block must show that it makes progress.
    Polling polling;
    Cluster* cluster = nullptr;
    std::uint32_t rank = 0;                             ///< Within the cluster.
    std::map<std::uint32_t, MbarrierHistory> mbarriers; ///< Those that have been initialized, by their offsets.

    [[nodiscard]] bool isFinished() const {
        return std::ranges::all_of(warps, [](const Warp& warp) { return warp.live == 0; });
    }
};

/// Blocks that start together. Without `__cluster_dims__` each block is a cluster of its own.
struct Cluster {
    /// By rank. They all keep their shared memory until the last has finished. A run of a single block has only that.
    std::vector<Block*> blocks;
    std::uint8_t phase = 0; ///< Of its barrier.
};

struct LaunchState {
    LaunchState(const ptx::Module& code, const Setup& given, Program& decoded);

    /// The address of a variable or a function, as `mov` gives it.
    [[nodiscard]] Bits addressOf(const ptx::Term& term) const;

    /// Adds an observer, which must outlive the run. Observers get each event in the order in which they were added.
    void add(Observer& observer);
    void add(ValueObserver& observer);

    template <class... Parameters, class... Arguments>
    void notify(void (Observer::*event)(Parameters...), const Arguments&... arguments) const {
        // NOLINTNEXTLINE(misc-const-correctness): the check does not see a call through a member pointer.
        for (Observer* const observer : observers) {
            (observer->*event)(arguments...);
        }
    }
    template <class... Parameters, class... Arguments>
    void notify(void (ValueObserver::*event)(Parameters...), const Arguments&... arguments) const {
        // NOLINTNEXTLINE(misc-const-correctness): the check does not see a call through a member pointer.
        for (ValueObserver* const observer : valueObservers) {
            (observer->*event)(arguments...);
        }
    }

    const ptx::Module& module;
    const Setup& setup;
    Program& program;
    Trace trace; ///< The trace so far. The contents of its arrays serve as global memory.
    std::vector<Observer*> observers;
    std::vector<ValueObserver*> valueObservers;

    bool isReversed = false;          ///< If true, blocks, warps and lanes take their turns from the last to the first.
    std::int64_t phasesCompleted = 0; ///< Of all mbarriers and barriers of clusters.
    bool watchesStacks = false;       ///< True if some observer wants to see all accesses to the stacks.
    std::int64_t memoryVersion = 0;   ///< A counter that grows with every access that changes an array.
};

/// Thrown after a finding that the run cannot get past.
class Halt : public std::exception {};

} // namespace warplens::trace
