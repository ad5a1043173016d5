#include "core/kernel/sim/ordering.hpp"

#include <algorithm>

namespace warplens::trace {
namespace {

constexpr std::uint32_t blockKey = 1U << 31U;
constexpr std::size_t longestList = 2048;

Time timeOf(const Knowledge& knowledge, std::uint32_t key) {
    const auto found = std::ranges::lower_bound(knowledge.times, std::pair(key, Time{0}));
    return std::max(knowledge.ofAll, found != knowledge.times.end() && found->first == key ? found->second : 0);
}

Bits keyOfCopy(Time started, std::uint32_t thread) {
    return Bits{started} << 10U | thread;
}

} // namespace

Known joined(const Known& one, const Known& other) {
    if (!one || !other || one == other) {
        return one ? one : other;
    }
    std::vector<std::pair<std::uint32_t, Time>> all;
    std::ranges::merge(one->times, other->times, std::back_inserter(all));
    Knowledge both{std::max(one->ofAll, other->ofAll)};
    for (std::size_t i = 0; i < all.size(); ++i) {
        if ((i + 1 == all.size() || all[i + 1].first != all[i].first) && all[i].second > both.ofAll) {
            both.times.push_back(all[i]);
        }
    }
    if (both.times.size() > longestList) {
        both = {std::ranges::max(both.times, {}, [](const auto& entry) { return entry.second; }).second};
    }
    return std::make_shared<const Knowledge>(std::move(both));
}

void Ordering::startBlock(std::uint32_t block, std::size_t threads) {
    m_block = block;
    m_barrier = 0;
    m_hasFenced = {};
    m_released[toBlock].clear();
    m_threads.assign((threads + warpSize - 1) / warpSize * warpSize, {});
    m_completions.clear();
}

bool Ordering::isBeforeOtherwise(Stamp earlier, std::uint32_t thread) const {
    const ThreadId id = earlier.id();
    if (earlier.isAsync) {
        const auto completion = m_completions.find(keyOfCopy(earlier.time, id.thread));
        return completion != m_completions.end() && isBefore({completion->second, earlier.thread}, thread);
    }
    const Thread& own = m_threads[thread];
    if (id.block == m_block && id.thread / warpSize == thread / warpSize &&
        earlier.time <= own.ofLanes[id.thread % warpSize]) {
        return true;
    }
    return own.learnt &&
           earlier.time <= std::max(timeOf(*own.learnt, earlier.thread), timeOf(*own.learnt, blockKey | id.block));
}

void Ordering::syncBlock(Time now) {
    m_barrier = now;
    Known all;
    for (std::size_t thread = 0; thread < m_threads.size(); ++thread) {
        if (thread == 0 || m_threads[thread].learnt != m_threads[thread - 1].learnt) {
            all = joined(all, m_threads[thread].learnt);
        }
    }
    // After the others' fences and a barrier, one thread may signal for its whole block.
    for (const std::size_t scope : {toAll, toBlock}) {
        if (std::exchange(m_hasFenced[scope], false)) {
            const Known fenced = joined(all, knowledgeOf(0, 0, now));
            std::ranges::for_each(m_threads, [&](Thread& thread) { thread.fenced[scope] = fenced; });
        }
    }
    std::ranges::for_each(m_threads, [&](Thread& thread) { thread.learnt = all; });
}

std::pair<std::array<Time, warpSize>, Known> Ordering::gathered(std::uint32_t warp, Mask lanes, Time now) const {
    std::array<Time, warpSize> ofLanes{};
    Known learnt;
    forEachLane(lanes, [&](int lane) {
        const Thread& thread = m_threads[warp * warpSize + lane];
        std::ranges::transform(ofLanes, thread.ofLanes, ofLanes.begin(), std::ranges::max);
        ofLanes[lane] = now;
        learnt = joined(learnt, thread.learnt);
    });
    return {ofLanes, learnt};
}

void Ordering::syncLanes(std::uint32_t warp, Mask lanes, Time now) {
    const auto all = gathered(warp, lanes, now);
    forEachLane(lanes, [&](int lane) {
        Thread& thread = m_threads[warp * warpSize + lane];
        std::tie(thread.ofLanes, thread.learnt) = all;
    });
}

Known Ordering::knowledgeOf(std::uint32_t warp, Mask lanes, Time now) const {
    const auto [ofLanes, learnt] = gathered(warp, lanes, now);
    Knowledge own;
    for (std::uint32_t lane = 0; lane < ofLanes.size(); ++lane) {
        if (ofLanes[lane] > m_barrier) {
            own.times.emplace_back(std::uint32_t{stampOf(warp * warpSize + lane, 0).thread}, ofLanes[lane]);
        }
    }
    own.times.emplace_back(blockKey | m_block, m_barrier);
    return joined(learnt, std::make_shared<const Knowledge>(std::move(own)));
}

void Ordering::learn(std::uint32_t warp, Mask lanes, const Known& known) {
    Known before;
    Known after = known;
    forEachLane(lanes, [&](int lane) {
        Known& learnt = m_threads[warp * warpSize + lane].learnt;
        if (learnt != before) {
            before = learnt;
            after = joined(learnt, known);
        }
        learnt = after;
    });
}

void Ordering::fence(std::uint32_t warp, Mask lanes, Time now, bool isOfBlock) {
    const std::size_t scope = isOfBlock ? toBlock : toAll;
    m_hasFenced[scope] = true;
    forEachLane(lanes, [&](int lane) {
        m_threads[warp * warpSize + lane].fenced[scope] = knowledgeOf(warp, Mask{1} << lane, now);
    });
}

/// A reader needs no fence of its own here. CUDA's own samples have none.
void Ordering::meet(std::uint32_t thread, Bits address, Op op) {
    Thread& own = m_threads[thread];
    for (const std::size_t scope : {toAll, toBlock}) {
        if (const auto released = m_released[scope].find(address);
            op != Op::Write && released != m_released[scope].end() && own.lastMet[scope] != released->second) {
            own.lastMet[scope] = released->second;
            own.learnt = joined(own.learnt, released->second);
        }
        if (op != Op::Read && own.fenced[scope]) {
            Known& released = m_released[scope][address];
            released = joined(released, own.fenced[scope]);
        }
    }
}

void Ordering::awaitCopies(std::uint32_t thread, std::uint32_t groupsLeft, Time now) {
    Thread& own = m_threads[thread];
    auto copy = own.copies.begin();
    for (; copy != own.copies.end() && std::int64_t{copy->group} + groupsLeft < own.groups; ++copy) {
        m_completions[keyOfCopy(copy->started, thread)] = now;
    }
    own.copies.erase(own.copies.begin(), copy);
}

} // namespace warplens::trace
