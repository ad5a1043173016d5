#pragma once

#include <cstdint>
#include <memory>

namespace warplens::trace {

/// A logical time, which counts the events of a run that the race check orders. All threads share the one counter, so
/// it also serves as each thread's own clock.
using Time = std::uint32_t;

/// Numbers a thread of the launch as 1024 × its Block::ordinal + its number in the block. The threads of a warp, and
/// those of a block, thus form an aligned range.
using ThreadKey = std::uint32_t;
inline constexpr int log2WarpKeys = 5;
inline constexpr int log2BlockKeys = 10;

/// A vector clock. For each thread, it has the time up to which that thread's accesses happen before the clock's
/// holder.
///
/// A launch has millions of threads, so the clock is an immutable Patricia trie over ranges of threads. Clocks share
/// their nodes, so a copy is free, and a join costs only as much as the two clocks differ.
class VectorClock {
public:
    VectorClock() = default;
    /// A clock that has `time` for the aligned range of 2^log2Threads threads around `thread`, and 0 for all others.
    VectorClock(ThreadKey thread, int log2Threads, Time time);

    [[nodiscard]] bool isEmpty() const { return !m_root; }
    [[nodiscard]] Time timeOf(ThreadKey thread) const;

    /// True if the two share all their nodes. Clocks that do not may still be equal.
    [[nodiscard]] bool isSameAs(const VectorClock& other) const { return m_root == other.m_root; }

    /// Law: afterwards timeOf(t) is the greater of what it was and other.timeOf(t), for every t.
    void join(const VectorClock& other);

private:
    struct Node;
    using Link = std::shared_ptr<const Node>;

    [[nodiscard]] static Link joined(const Link& one, const Link& other);

    Link m_root;
};

} // namespace warplens::trace
