#include "core/kernel/checks/vector_clock.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace warplens::trace {

/// A node covers an aligned range of threads. A thread's time is the greatest `floor` on the path from the root to it.
struct VectorClock::Node {
    ThreadKey first = 0;
    int log2Threads = 0;
    Time floor = 0;
    Time latest = 0; ///< The greatest time in the range.
    std::array<Link, 2> halves;

    [[nodiscard]] bool holds(ThreadKey thread) const { return std::uint64_t{thread ^ first} >> log2Threads == 0; }
    [[nodiscard]] std::size_t halfOf(ThreadKey thread) const { return thread >> (log2Threads - 1) & 1U; }
    [[nodiscard]] bool isLike(const Node& other) const {
        return log2Threads == other.log2Threads && floor == other.floor && halves == other.halves;
    }
};

VectorClock::VectorClock(ThreadKey thread, int log2Threads, Time time) {
    if (time > 0) {
        m_root = std::make_shared<const Node>(Node{thread >> log2Threads << log2Threads, log2Threads, time, time});
    }
}

Time VectorClock::timeOf(ThreadKey thread) const {
    Time time = 0;
    for (const Node* node = m_root.get(); node != nullptr && node->holds(thread);
         node = node->log2Threads > 0 ? node->halves[node->halfOf(thread)].get() : nullptr) {
        time = std::max(time, node->floor);
    }
    return time;
}

void VectorClock::join(const VectorClock& other) {
    if (other.m_root && other.m_root != m_root) {
        m_root = joined(m_root, other.m_root);
    }
}

VectorClock::Link VectorClock::joined(const Link& one, const Link& other) {
    if (!one || !other || one == other) {
        return one ? one : other;
    }
    const Link& wide = one->log2Threads >= other->log2Threads ? one : other;
    const Link& narrow = wide == one ? other : one;
    Node both = *wide;
    if (!wide->holds(narrow->first)) {
        const auto log2Threads = static_cast<int>(std::bit_width(wide->first ^ narrow->first));
        both = {static_cast<ThreadKey>(std::uint64_t{wide->first} >> log2Threads << log2Threads), log2Threads};
        both.halves[both.halfOf(wide->first)] = wide;
        both.halves[both.halfOf(narrow->first)] = narrow;
    } else if (narrow->log2Threads == wide->log2Threads) {
        both.floor = std::max(wide->floor, narrow->floor);
        both.halves = {joined(wide->halves[0], narrow->halves[0]), joined(wide->halves[1], narrow->halves[1])};
    } else if (narrow->latest > wide->floor) {
        Link& half = both.halves[both.halfOf(narrow->first)];
        half = joined(half, narrow);
    }
    both.latest = std::max(wide->latest, narrow->latest);
    for (Link& half : both.halves) {
        half = half && half->latest > both.floor ? half : nullptr;
    }
    // Returning a node that already exists keeps later joins fast.
    if (both.isLike(*other)) {
        return other;
    }
    return both.isLike(*one) ? one : std::make_shared<const Node>(std::move(both));
}

} // namespace warplens::trace
