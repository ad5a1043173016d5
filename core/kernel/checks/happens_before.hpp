#pragma once

// The order between the accesses of different threads, by the PTX memory model (PTX ISA, "Memory Consistency Model").
//
// A barrier orders everything that its threads did before it with everything that they do after it. Without a barrier,
// one thread must release and another must acquire:
//
//     release pattern   a fence and then any strong write, or a write that is itself `.release`
//     acquire pattern   a strong read and then a fence, or a read that is itself `.acquire`
//
// The two synchronize if the read sees that write, or a chain of atomics on top of it, and if the scopes of all these
// operations include both threads. A fence publishes only what came before it. Beyond what PTX promises, the two halves
// of a pattern may lie in different threads with a barrier between them, as is usual in CUDA.
//
// An engine counts as a thread of its own, one for each SyncPoint that its work completes on. A completed phase carries
// that thread's time together with the clocks of all arrivals, and waiting for the phase acquires them.

#include "core/kernel/checks/vector_clock.hpp"
#include "core/kernel/sim/observer.hpp"

#include <limits>
#include <map>

namespace warplens::trace {

/// Identifies an access by the lanes of one warp that made it, and the time at which they did.
struct Epoch {
    /// A time at or above this marks an asynchronous copy that has not completed. The excess is the number of its
    /// group.
    static constexpr Time pending = Time{1} << 31U;

    Time time = 0;
    ThreadKey warp = 0; ///< The key of the warp's lane 0.
    Mask lanes = 0;

    /// Keys from this one on are those of engines, each of which has a warp with one lane.
    static constexpr ThreadKey firstAgent = ThreadKey{1} << 31U;

    [[nodiscard]] bool isOfAgent() const { return warp >= firstAgent; }
    /// The Block::ordinal of the lanes.
    [[nodiscard]] std::uint32_t block() const { return warp >> log2BlockKeys; }
};

[[nodiscard]] inline ThreadKey keyOf(const Block& block, const Warp& warp) {
    return block.ordinal << log2BlockKeys | warp.number << log2WarpKeys;
}

/// What a finding says of the work that completes on one SyncPoint.
struct AgentHistory {
    SyncPoint::Kind kind = SyncPoint::Kind::Mbarrier;
    std::uint32_t index = 0; ///< As in SyncPoint.
    ThreadId issuer;         ///< The last thread to have given it work.
    std::vector<Time> completions;

    /// The phase or the group, counted from 0, of an access at that time.
    [[nodiscard]] std::int64_t phaseAt(Time time) const {
        return std::ranges::lower_bound(completions, time) - completions.begin();
    }
};

/// Keeps the vector clocks of all running threads, and answers whether one access happens before another.
class HappensBefore {
    static constexpr std::size_t scopes = static_cast<std::size_t>(Scope::Device) + 1;
    /// One vector clock for each Scope, which holds what may be passed on within that scope.
    using ScopedClocks = std::array<VectorClock, scopes>;

    struct ThreadClocks {
        /// What happens before the thread now, apart from what its own barriers and `__syncwarp` order.
        VectorClock acquired;
        ScopedClocks released;   ///< The thread's clock at its last fence, which its strong writes publish.
        ScopedClocks acquirable; ///< What its strong reads have seen others publish. Its next fence acquires this.
    };

    struct WarpClocks {
        Time syncTime = 0;   ///< The time of the last `__syncwarp` in which all lanes took part.
        bool isUsed = false; ///< True if some lane has a clock that is not empty.
        std::array<ThreadClocks, warpSize> lanes;
    };

public:
    /// The happens-before order as the lanes of one warp see it. It is valid only until the next event.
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
        /// True if `earlier` was in this warp's block, and came before the block's last barrier.
        [[nodiscard]] bool isBeforeBarrier(const Epoch& earlier) const {
            return earlier.time <= m_barrierTime && (earlier.warp ^ m_warp) >> log2BlockKeys == 0;
        }
        /// Those of the lanes `among` that have passed a releasing fence.
        [[nodiscard]] Mask fencedLanes(Mask among) const;

    private:
        friend class HappensBefore;

        [[nodiscard]] Mask unacquired(const Epoch& earlier, Mask lanes, int lane) const;

        ThreadKey m_warp = 0;
        Time m_barrierTime = 0;
        const WarpClocks* m_clocks = nullptr;
    };

    explicit HappensBefore(const Setup& setup);

    /// Advances the clock for a new event, and returns the event's time.
    /// Throws InputError if the run has too many.
    Time tick() {
        if (m_now + 1 == Epoch::pending) [[unlikely]] {
            refuseLength();
        }
        return ++m_now;
    }
    /// The time of the last barrier in which all threads of the block took part.
    [[nodiscard]] Time barrierTimeOf(const Block& block) const { return m_blocks[block.slot].barrierTime; }
    /// For an engine, the thread that has given it work.
    [[nodiscard]] ThreadId threadOf(ThreadKey key) const {
        const AgentHistory* const agent = agentOf(key);
        return agent != nullptr ? agent->issuer
                                : ThreadId{m_blockNumbers[key >> log2BlockKeys], key & ((1U << log2BlockKeys) - 1)};
    }
    /// Null for the key of a thread.
    [[nodiscard]] const AgentHistory* agentOf(ThreadKey key) const {
        return key >= Epoch::firstAgent ? &m_agents[(key - Epoch::firstAgent) >> log2WarpKeys] : nullptr;
    }
    /// The key of the engine whose work completes on `point`, to which `issuer` now gives some.
    [[nodiscard]] ThreadKey keyOfAgent(const SyncPoint& point, ThreadId issuer);
    /// Everything that happens before any of the executing lanes, including their own accesses.
    [[nodiscard]] VectorClock pastOf(const Execution& execution) const {
        return gather(execution, execution.lanes).acquired;
    }
    /// True if each lane of `epoch` happens before some thread of the block, as it is now.
    [[nodiscard]] bool isKnownTo(const Block& block, const Epoch& epoch) const;
    [[nodiscard]] WarpOrder orderSeenBy(const Execution& execution) const;
    /// The lanes of `epoch` that share `scope` with `thread`.
    [[nodiscard]] Mask lanesInScope(const Epoch& epoch, ThreadKey thread, Scope scope) const;
    /// True if the block of `epoch` has finished without releasing it, so that it can never happen before anything.
    [[nodiscard]] bool isNeverReleased(const Epoch& epoch) const {
        return !epoch.isOfAgent() && epoch.time > m_lastReleaseTimes[epoch.block()];
    }
    /// True once any thread has released. Until then, read() and write() can be skipped for an access that does not
    /// itself release.
    [[nodiscard]] bool hasReleased() const { return m_hasReleased; }
    /// True if any read has seen a release. If the threads had run in another order, it might not have.
    [[nodiscard]] bool hasSynchronized() const { return m_hasSynchronized; }

    void startBlock(const Block& block);
    void finishBlock(const Block& block);
    void reachBarrier(const Execution& execution, std::size_t number);
    /// Joins the clocks of the barrier's threads. If `orders` is false, their arrivals are only discarded.
    void completeBarrier(const BarrierCompletion& completion, bool orders);
    void synchronizeWarp(const Execution& execution, Mask lanes);
    void fence(const Execution& execution, const Semantics& semantics);

    // These three follow the events of the same names.
    void arrive(const Execution& execution, const SyncPoint& point, bool releases);
    void completePhase(const SyncPoint& point);
    void awaitPhase(const Execution& execution, const SyncPoint& point, std::size_t phasesBack);

    /// Acquires whatever one lane's strong read or atomic sees released on its location.
    void read(const ArrayAccess& access, int lane);
    /// Releases what one lane's write or atomic publishes. A write that is not atomic ends the release sequence on its
    /// location.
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

    struct PointClocks {
        std::optional<ThreadKey> agent;
        VectorClock arrivals;              ///< Of all phases so far.
        std::deque<VectorClock> completed; ///< The last few phases, with the latest first.
        std::vector<Time> idlePhases;      ///< When phases were completed before there was an agent.
    };

    struct BlockClocks {
        Time barrierTime = 0; ///< The time of the last barrier in which all threads of the block took part.
        Time publishTime = 0; ///< The time of the block's last release.
        bool areAlike = true; ///< True while all threads of the block have the same clocks.
        std::vector<WarpClocks> warps;
        /// For each barrier with a thread count, the joined clocks of the threads that have arrived.
        std::map<std::size_t, ThreadClocks> arrivals;
        Publications inShared;
        std::map<std::pair<SyncPoint::Kind, std::uint32_t>, PointClocks> points;
        /// What each thread's own `.release` writes have published on a location. Its later writes there publish it
        /// again.
        std::map<std::pair<ThreadKey, Location>, ScopedClocks> releasedOn;
    };

    [[noreturn]] static void refuseLength();
    static void join(ThreadClocks& clocks, const ThreadClocks& other);

    [[nodiscard]] std::uint32_t domainOf(ThreadKey thread, Scope scope) const;
    /// The scopes that are no wider than `scope`, out of those that differ in this launch.
    [[nodiscard]] std::span<const Scope> scopesWithin(Scope scope) const;
    /// The clocks of the executing warp, for a caller that will change them.
    [[nodiscard]] WarpClocks& clocksOf(const Execution& execution);
    /// Joins everything that happens before any of the lanes, including their own accesses.
    [[nodiscard]] ThreadClocks gather(const Execution& execution, Mask lanes) const;
    /// A clock that covers the lanes' own accesses, and all that their last barrier and `__syncwarp` ordered.
    [[nodiscard]] VectorClock pastOf(const Execution& execution, Mask lanes) const;
    [[nodiscard]] PointClocks& clocksOf(const SyncPoint& point) {
        return m_blocks[point.owner->slot].points[{point.kind, point.index}];
    }
    [[nodiscard]] Publications& publicationsOf(const ArrayAccess& access);
    void publish(std::vector<Publication>& publications, const Publication& added) const;

    static constexpr Time running = std::numeric_limits<Time>::max();

    const Setup& m_setup;
    /// The scopes that hold different sets of threads in this launch, from narrow to wide.
    std::vector<Scope> m_scopes;
    Time m_now = 0;
    std::vector<BlockClocks> m_blocks; ///< The clocks of the running blocks, by Block::slot.
    // The next two are by Block::ordinal.
    std::vector<std::uint32_t> m_blockNumbers;
    std::vector<Time> m_lastReleaseTimes; ///< For each finished block, the time of its last release.
    std::deque<AgentHistory> m_agents;
    Publications m_inGlobal;
    bool m_hasReleased = false;
    bool m_hasSynchronized = false;
};

} // namespace warplens::trace
