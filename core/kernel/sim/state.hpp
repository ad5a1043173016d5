#pragma once

// The simulator's state, at each level at which a GPU has some: warp, block, cluster and launch.

#include "core/kernel/sim/program.hpp"

namespace warplens::trace {

class Observer;
class ValueObserver;

/// Lanes of a warp that are at the same instruction.
struct WarpSplit {
    enum class State : std::uint8_t {
        Ready,
        Yielding, ///< It polls memory in a loop, so all others go first.
        AtBarrier,
        AtExchange,
        Converging, ///< It waits for the rest of the warp at an instruction such as `mma`.
    };

    Mask lanes = 0;
    ProgramCounter counter;
    State state = State::Ready;
};

/// What the source says through `pmevent N`, for which PTX has no words. sycl.cuh has the same numbers.
enum class Marker : std::uint8_t {
    OnlyAcquires = 9,   ///< The next fence does not release.
    OnlyReleases = 10,  ///< The next fence does not acquire.
    GlobalBarrier = 11, ///< The next barrier orders only global memory.
    LocalBarrier = 12,  ///< The next barrier orders only shared memory.
    ThreadScope = 13,   ///< The next atomic or fence of a block's scope has only that of its own thread.
    WarpScope = 14,     ///< It has only that of its warp.
    Return = 15,        ///< The lane leaves the kernel by a `return` statement.
};

struct Warp {
    std::uint32_t number = 0;
    Mask launched = 0;
    Mask live = 0;
    std::vector<WarpSplit> splits;

    std::vector<Lanes> registers;
    std::array<std::vector<std::uint8_t>, warpSize> stacks;
    Lanes stackAddresses{};
    std::array<std::array<std::uint16_t, warpSize>, 3> threadIndices{}; ///< By axis.

    ExchangeInputs exchangeInputs;
    std::array<std::uint8_t, warpSize> barriers{};    ///< The one at which each lane last arrived.
    std::array<std::uint32_t, warpSize> copyGroups{}; ///< How many groups of `cp.async` each lane has committed.
    std::array<Mask, 16> marks{};                     ///< The lanes that have passed each Marker.
    bool hasPolled = false; ///< Since its last backward branch, it has read memory that others may change.

    [[nodiscard]] Mask marked(Marker marker) const { return marks[static_cast<std::size_t>(marker)]; }
    /// True if any of `lanes` had the mark, which they then lose.
    [[nodiscard]] bool takeMark(Marker marker, Mask lanes) {
        Mask& held = marks[static_cast<std::size_t>(marker)];
        return (std::exchange(held, held & ~lanes) & lanes) != 0;
    }
};

/// One of a block's 16 barriers.
struct Barrier {
    std::array<Mask, warpSize> arrived{}; ///< For each warp.
    Bits expected = 0;                    ///< In threads, or 0 for the whole block.
    std::optional<Space> onlyOrders;      ///< SYCL's `fence_space`.
};

/// What tells a block that waits for memory to change from one that works.
struct Polling {
    // In this round, in which each warp gets a turn:
    bool hasProgressed = false;   ///< Memory has changed, a thread has left, or a warp has computed for a whole turn.
    bool hasYielded = false;      ///< Lanes have gone round a loop that polls.
    bool hasPolledGlobal = false; ///< They have polled global memory, which other blocks can change.
    bool hasWatchedMore = false;  ///< They have polled an address for the first time.

    bool isWatching = false; ///< Since the last progress, there has been a round with nothing but polling.
    std::unordered_map<const std::uint8_t*, std::uint8_t> watched; ///< The bytes polled since then, as they were.
};

struct Block {
    std::uint32_t number = 0;
    std::array<std::int64_t, 3> place{};
    /// No two running blocks have the same slot, and slots are used again. Observers keep their state by it.
    std::size_t slot = 0;

    std::vector<Warp> warps;
    std::vector<std::uint8_t> shared;
    std::array<Barrier, 16> barriers;
    std::uint32_t barriersInUse = 0; ///< A bit for each at which somebody has arrived.
    std::uint32_t barriersPassed = 0;
    std::int64_t steps = 0; ///< Instructions of warps.
    Polling polling;

    [[nodiscard]] bool isFinished() const {
        return std::ranges::all_of(warps, [](const Warp& warp) { return warp.live == 0; });
    }
};

/// Blocks that start together. Without `__cluster_dims__` each block is a cluster of its own.
struct Cluster {
    std::vector<Block*> blocks; ///< Those that have not finished.
};

struct LaunchState {
    LaunchState(const ptx::Module& code, const Setup& given, const Catalogue& catalogue);

    /// Of a variable or a function, as `mov` gives it.
    [[nodiscard]] Bits addressOf(const ptx::Term& term) const;

    /// The observer must outlive the run. Observers get each event in the order in which they were added.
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
    Program program;
    Trace trace; ///< Its arrays are global memory.
    std::vector<Observer*> observers;
    std::vector<ValueObserver*> valueObservers;

    bool isReversed = false;        ///< Blocks, warps and lanes take their turns from the last to the first.
    std::int64_t steps = 0;         ///< Instructions of warps.
    std::size_t accesses = 0;       ///< Of warps, to the arrays that a trace shows.
    std::int64_t memoryVersion = 0; ///< Grows with every access that changes an array.
};

/// Thrown after a finding that the run cannot get past.
class Halt : public std::exception {};

} // namespace warplens::trace
