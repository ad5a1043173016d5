#include "core/kernel/trace/provenance.hpp"

#include <set>

namespace warplens::trace {

SourceSet Provenance::joined(SourceSet one, SourceSet other) {
    if (one == 0 || other == 0 || one == other || !isWhole()) {
        return one == 0 ? other : one;
    }
    m_unions.emplace_back(one, other);
    return m_unions.size();
}

void Provenance::record(std::size_t access, std::int64_t index, SourceSet origin) {
    if (origin != 0 && isWhole()) {
        m_written.push_back({static_cast<std::uint32_t>(access), index, origin});
    }
}

std::vector<Element> Provenance::sourcesOf(std::size_t access, std::int64_t index) const {
    constexpr std::size_t maxVisited = 16384;
    std::vector<SourceSet> waiting;
    for (const Written& written : std::ranges::equal_range(m_written, access, {}, &Written::access)) {
        waiting.push_back(written.index == index ? written.origin : 0);
    }
    std::set<SourceSet> visited{0};
    while (!waiting.empty() && visited.size() < maxVisited) {
        const SourceSet origin = waiting.back();
        waiting.pop_back();
        if (visited.insert(origin).second && origin < leafBit) {
            waiting.insert(waiting.end(), {m_unions[origin - 1].first, m_unions[origin - 1].second});
        }
    }
    std::vector<Element> elements;
    std::transform(visited.lower_bound(leafBit), visited.end(), std::back_inserter(elements), [](SourceSet leaf) {
        return Element{(leaf - leafBit) >> indexBits, static_cast<std::int64_t>(leaf % (Bits{1} << indexBits))};
    });
    return elements;
}

} // namespace warplens::trace
