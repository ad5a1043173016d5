#pragma once

#include <cstdint>
#include <memory>

namespace warplens::trace {

/// Counts the events of a run that the race check orders. All threads share it, so it is also each one's own clock.
using Time = std::uint32_t;

/// A thread of the launch: 1024 × its block + its number there. So a warp and a block are each an aligned range.
using ThreadKey = std::uint32_t;
inline constexpr int log2WarpKeys = 5;
inline constexpr int log2BlockKeys = 10;

/// For each thread, the time up to which its accesses happen before whoever holds the clock.
///
/// A launch has millions of threads, so this is an immutable Patricia trie over ranges of threads. Clocks share their
/// nodes: a copy costs nothing, and a join only as much as the two differ.
class VectorClock {
public:
    VectorClock() = default;
    /// `time` for the aligned range of 2^log2Threads threads that holds `thread`, and 0 for all others.
    VectorClock(ThreadKey thread, int log2Threads, Time time);

    [[nodiscard]] bool isEmpty() const { return !m_root; }
    [[nodiscard]] Time timeOf(ThreadKey thread) const;

    /// Law: afterwards timeOf(t) is the greater of what it was and other.timeOf(t), for every t.
    void join(const VectorClock& other);

private:
    struct Node;
    using Link = std::shared_ptr<const Node>;

    [[nodiscard]] static Link joined(const Link& one, const Link& other);

    Link m_root;
};

} // namespace warplens::trace
