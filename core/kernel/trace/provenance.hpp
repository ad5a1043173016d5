#pragma once

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace {

struct Element {
    std::size_t array = 0;
    std::int64_t index = 0;

    auto operator<=>(const Element&) const = default;
};

/// Stands for a set of elements that a value was computed from. The empty set is 0.
using SourceSet = Bits;

/// Records which elements were read to compute each value that one block wrote. An element that only decided an address
/// or a branch does not count.
class Provenance {
public:
    [[nodiscard]] static SourceSet of(Element element) {
        return leafBit | Bits{element.array} << indexBits | element.index;
    }
    [[nodiscard]] SourceSet joined(SourceSet one, SourceSet other);

    /// Records the sources of a written element. `access` counts the block's own accesses, and must not decrease
    /// between calls.
    void record(std::size_t access, std::int64_t index, SourceSet origin);
    /// The sources of a written element, in ascending order. Only the first few thousand are listed.
    [[nodiscard]] std::vector<Element> sourcesOf(std::size_t access, std::int64_t index) const;
    /// False if there were too many values to follow. Writes from then on are not recorded.
    [[nodiscard]] bool isWhole() const { return m_unions.size() < maxUnions; }

private:
    static constexpr unsigned indexBits = 40;
    static constexpr Bits leafBit = Bits{1} << 63U;
    static constexpr std::size_t maxUnions = std::size_t{1} << 22U;

    struct Written {
        std::uint32_t access;
        std::int64_t index;
        SourceSet origin;
    };

    /// The two halves of each union. A set that is not a single element is an index here, plus 1.
    std::deque<std::pair<SourceSet, SourceSet>> m_unions;
    std::deque<Written> m_written;
};

} // namespace warplens::trace
