#pragma once

// Which accesses are known to come before which: by barriers, by `__syncwarp`, and by a fence with an atomic.

#include "core/kernel/trace/trace.hpp"

#include <memory>
#include <unordered_map>

namespace warplens::trace {

/// The number of Accesses that there have been.
using Time = std::uint32_t;

/// One thread's part in one Access.
struct Stamp {
    Time time = 0;                 ///< 0 for none.
    std::uint32_t thread : 29 = 0; ///< 1024 × its block + its number there.
    bool isStrong : 1 = false;     ///< Two such do not race.
    bool isOfBlock : 1 = false;    ///< It is strong only towards its own block, as `atomicAdd_block` is.
    bool isAsync : 1 = false;      ///< It lasts until it has been waited for.

    [[nodiscard]] ThreadId id() const { return {std::uint32_t{thread} >> 10U, std::uint32_t{thread} & 1023U}; }
};

/// For some threads and blocks, the time up to which all that they did is known.
struct Knowledge {
    Time ofAll = 0;                                    ///< Where the list would be too long, it is given up for this.
    std::vector<std::pair<std::uint32_t, Time>> times; ///< Sorted.
};
/// Null for none.
using Known = std::shared_ptr<const Knowledge>;

[[nodiscard]] Known joined(const Known& one, const Known& other);

/// Threads are numbered within the block that is running.
class Ordering {
public:
    void startBlock(std::uint32_t block, std::size_t threads);

    [[nodiscard]] Stamp stampOf(std::uint32_t thread, Time time) const {
        return {time, (m_block << 10U | thread) & 0x1FFFFFFFU};
    }
    [[nodiscard]] bool isBefore(Stamp earlier, std::uint32_t thread) const {
        const ThreadId id = earlier.id();
        if (!earlier.isAsync && id.block == m_block && (earlier.time <= m_barrier || id.thread == thread)) {
            return true;
        }
        return earlier.time == 0 || isBeforeOtherwise(earlier, thread);
    }

    void syncBlock(Time now);
    void syncLanes(std::uint32_t warp, Mask lanes, Time now);

    /// All that these lanes know, their own past included.
    [[nodiscard]] Known knowledgeOf(std::uint32_t warp, Mask lanes, Time now) const;
    void learn(std::uint32_t warp, Mask lanes, const Known& known);

    /// From now on, the lanes' atomic and volatile writes pass on what they know now, to all or to their own block.
    void fence(std::uint32_t warp, Mask lanes, Time now, bool isOfBlock);
    [[nodiscard]] bool hasFenced(std::uint32_t thread) const {
        return m_threads[thread].fenced[toAll] || m_threads[thread].fenced[toBlock];
    }
    /// A strong access to `address`.
    void meet(std::uint32_t thread, Bits address, Op op);

    // `cp.async`
    void startCopy(std::uint32_t thread, Time time) {
        m_threads[thread].copies.push_back({time, m_threads[thread].groups});
    }
    void commitCopies(std::uint32_t thread) { ++m_threads[thread].groups; }
    /// For all but the last `groupsLeft` that were committed.
    void awaitCopies(std::uint32_t thread, std::uint32_t groupsLeft, Time now);

private:
    /// What is passed on is kept once for each of the two scopes.
    template <class T>
    using ByScope = std::array<T, 2>;
    static constexpr std::size_t toAll = 0;
    static constexpr std::size_t toBlock = 1;

    struct Copy {
        Time started;
        std::uint32_t group;
    };

    struct Thread {
        std::array<Time, warpSize> ofLanes{}; ///< What it knows of its own warp.
        Known learnt;
        ByScope<Known> fenced;
        ByScope<Known> lastMet; ///< So that polling learns nothing twice.
        std::vector<Copy> copies;
        std::uint32_t groups = 0;
    };

    /// What the lanes know between them, their own past included.
    [[nodiscard]] std::pair<std::array<Time, warpSize>, Known> gathered(std::uint32_t warp, Mask lanes, Time now) const;
    [[nodiscard]] bool isBeforeOtherwise(Stamp earlier, std::uint32_t thread) const;

    std::uint32_t m_block = 0;
    Time m_barrier = 0;
    ByScope<bool> m_hasFenced{}; ///< Some thread has, since that barrier.
    std::vector<Thread> m_threads;
    ByScope<std::unordered_map<Bits, Known>> m_released; ///< By address.
    std::unordered_map<Bits, Time> m_completions;        ///< By a copy's start and thread.
};

} // namespace warplens::trace
