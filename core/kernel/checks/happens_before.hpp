#pragma once

// The order between the accesses of different threads, by the PTX memory model (PTX ISA, "Memory Consistency Model").
//
// Barriers order all that their threads did before with all that they do after. Otherwise one thread must release, and
// another acquire:
//
//     release pattern   a fence and then any strong write, or a write that is itself `.release`
//     acquire pattern   a strong read and then a fence, or a read that is itself `.acquire`
//
// The two synchronize if the read sees that write, or a chain of atomics on top of it, and if the scopes of all these
// operations hold both threads. A fence publishes only what came before it. Beyond what PTX promises, the two halves of
// a pattern may lie in different threads with a barrier between them, as is usual in CUDA.

#include "core/kernel/checks/vector_clock.hpp"
#include "core/kernel/sim/observer.hpp"

#include <limits>
#include <map>

namespace warplens::trace {

/// Some lanes of one warp at one time.
struct Epoch {
    /// From here on, a time stands for an asynchronous copy that has not completed, and adds the number of its group.
    static constexpr Time pending = Time{1} << 31U;

    Time time = 0;
    ThreadKey warp = 0; ///< The key of its lane 0.
    Mask lanes = 0;

    [[nodiscard]] std::uint32_t block() const { return warp >> log2BlockKeys; }
};

[[nodiscard]] inline ThreadKey keyOf(const Block& block, const Warp& warp) {
    return block.number << log2BlockKeys | warp.number << log2WarpKeys;
}

class HappensBefore {
    static constexpr std::size_t scopes = static_cast<std::size_t>(Scope::Device) + 1;
    /// What may be passed on within each scope.
    using ScopedClocks = std::array<VectorClock, scopes>;

    struct ThreadClocks {
        VectorClock acquired;    ///< What happens before the thread now, beside its own barriers and warp.
        ScopedClocks released;   ///< At its last fence: what its strong writes publish.
        ScopedClocks acquirable; ///< What its strong reads have seen published, which its next fence acquires.
    };

    struct WarpClocks {
        Time syncTime = 0;   ///< Of the last `__syncwarp` of all its lanes.
        bool isUsed = false; ///< Some lane's clocks are not empty.
        std::array<ThreadClocks, warpSize> lanes;
    };

public:
    /// The order as the lanes of one warp see it. It is valid until the next event.
    class WarpOrder {
    public:
        /// The lanes of `earlier` that do not happen before `lane`.
        [[nodiscard]] Mask concurrentLanes(const Epoch& earlier, int lane) const {
            Mask lanes = earlier.lanes;
            if (earlier.time >= Epoch::pending) {
                return lanes;
            }
            if (isBeforeBarrier(earlier) || (earlier.warp == m_warp && earlier.time <= m_clocks->syncTime)) {
                return 0;
            }
            lanes &= earlier.warp == m_warp ? ~maskOf(lane) : allLanes;
            return lanes != 0 && m_clocks->isUsed ? unacquired(earlier, lanes, lane) : lanes;
        }
        /// True if it is of this block, and before its last barrier.
        [[nodiscard]] bool isBeforeBarrier(const Epoch& earlier) const {
            return earlier.time <= m_barrierTime && (earlier.warp ^ m_warp) >> log2BlockKeys == 0;
        }
        /// The lanes that have passed a fence that releases.
        [[nodiscard]] Mask fencedLanes(Mask among) const;

    private:
        friend class HappensBefore;

        [[nodiscard]] Mask unacquired(const Epoch& earlier, Mask lanes, int lane) const;

        ThreadKey m_warp = 0;
        Time m_barrierTime = 0;
        const WarpClocks* m_clocks = nullptr;
    };

    explicit HappensBefore(const Setup& setup);

    /// Starts an event, and gives its time.
    Time tick() { return ++m_now; }
    [[nodiscard]] WarpOrder orderSeenBy(const Execution& execution) const;
    /// The lanes of `epoch` that share `scope` with `thread`.
    [[nodiscard]] Mask lanesInScope(const Epoch& epoch, ThreadKey thread, Scope scope) const;
    /// True if its block has finished without publishing it, so that it will never happen before anything.
    [[nodiscard]] bool isNeverReleased(const Epoch& epoch) const {
        return epoch.time > m_lastReleaseTimes[epoch.block()];
    }
    /// Until some thread has, read() and write() have nothing to do for an access that does not itself release.
    [[nodiscard]] bool hasReleased() const { return m_hasReleased; }
    /// True if any read has seen a release. With the threads in another order, it might not have.
    [[nodiscard]] bool hasSynchronized() const { return m_hasSynchronized; }

    void startBlock(const Block& block);
    void finishBlock(const Block& block);
    void reachBarrier(const Execution& execution, std::size_t number);
    /// A barrier that does not order is forgotten.
    void completeBarrier(const BarrierCompletion& completion, bool orders);
    void synchronizeWarp(const Execution& execution, Mask lanes);
    void fence(const Execution& execution, const Semantics& semantics);

    /// What one lane's strong read or atomic acquires.
    void read(const ArrayAccess& access, int lane);
    /// What one lane's write or atomic releases. A write that is not atomic ends the chain on its location.
    void write(const ArrayAccess& access, int lane);

private:
    /// What the releases on one location have published to one warp, block or cluster, or to the device.
    struct Publication {
        Scope scope = Scope::Device;
        std::uint32_t domain = 0;
        VectorClock clock;
    };
    using Location = std::uint64_t;
    using Publications = std::unordered_map<Location, std::vector<Publication>>;

    struct BlockClocks {
        Time barrierTime = 0; ///< Of the last barrier of all its threads.
        Time publishTime = 0; ///< Of its last release.
        bool areAlike = true; ///< All its threads have the same clocks.
        std::vector<WarpClocks> warps;
        std::map<std::size_t, ThreadClocks> arrivals; ///< At each barrier that has a count.
        Publications inShared;
        /// What each thread's own `.release` writes have published. Its later writes there publish it again.
        std::map<std::pair<ThreadKey, Location>, ScopedClocks> releasedOn;
    };

    static void join(ThreadClocks& clocks, const ThreadClocks& other);

    [[nodiscard]] std::uint32_t domainOf(ThreadKey thread, Scope scope) const;
    /// Those of the launch's scopes that `scope` holds.
    [[nodiscard]] std::span<const Scope> scopesWithin(Scope scope) const;
    /// For changing them.
    [[nodiscard]] WarpClocks& clocksOf(const Execution& execution);
    /// All that happens before any of the lanes, their own past included.
    [[nodiscard]] ThreadClocks gather(const Execution& execution, Mask lanes) const;
    /// The lanes' own past, with that of their last barrier and `__syncwarp`.
    [[nodiscard]] VectorClock pastOf(const Execution& execution, Mask lanes) const;
    [[nodiscard]] Publications& publicationsOf(const ArrayAccess& access);
    void publish(std::vector<Publication>& publications, const Publication& added) const;

    static constexpr Time running = std::numeric_limits<Time>::max();

    const Setup& m_setup;
    std::vector<Scope> m_scopes; ///< Those that differ in this launch, ascending.
    Time m_now = 0;
    std::vector<BlockClocks> m_blocks;    ///< By slot.
    std::vector<Time> m_lastReleaseTimes; ///< For each finished block, the time of its last release.
    Publications m_inGlobal;
    bool m_hasReleased = false;
    bool m_hasSynchronized = false;
};

} // namespace warplens::trace
