#pragma once

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace {

struct Element {
    std::size_t array = 0;
    std::int64_t index = 0;

    auto operator<=>(const Element&) const = default;
};

/// A set of elements that a value was computed from. 0 is the empty one.
using SourceSet = Bits;

/// Which elements were read to compute each value that one block wrote. An address or a branch passes nothing on.
class Provenance {
public:
    [[nodiscard]] static SourceSet of(Element element) { return leafBit | Bits{element.array} << 32U | element.index; }
    [[nodiscard]] SourceSet joined(SourceSet one, SourceSet other);

    /// `access` counts the block's own, and never falls from one call to the next.
    void record(std::size_t access, std::int64_t index, SourceSet origin);
    /// Ascending. Past some thousands the rest is left out.
    [[nodiscard]] std::vector<Element> sourcesOf(std::size_t access, std::int64_t index) const;
    /// False if there were too many values to follow.
    [[nodiscard]] bool isWhole() const { return m_unions.size() < maxUnions; }

private:
    static constexpr Bits leafBit = Bits{1} << 63U;
    static constexpr std::size_t maxUnions = std::size_t{1} << 22U;

    struct Written {
        std::uint32_t access;
        std::uint32_t index;
        SourceSet origin;
    };

    std::deque<std::pair<SourceSet, SourceSet>> m_unions; ///< Any other origin is a place here, from 1.
    std::deque<Written> m_written;
};

} // namespace warplens::trace
