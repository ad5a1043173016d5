#pragma once

#include "gpu/probes/probe.hpp"

namespace warplens {

// Arrays of elements as a GPU holds them: packed from the low bits up.

/// Sets an element of zeroed `bytes`, of up to 64 bits.
void putElement(Bytes& bytes, std::int64_t index, int bits, std::uint64_t pattern);

[[nodiscard]] Bytes bytesOf(const Table& words);
[[nodiscard]] Table wordsIn(const Bytes& bytes);

/// Lets elements carry a number that may not fit in them. The array is there several times, and each such *plane*
/// holds one digit of every number. A kernel treats all planes alike, one block each.
class DigitPlanes {
public:
    /// For the numbers below `count`.
    DigitPlanes(std::int64_t count, int elementBits);

    [[nodiscard]] std::int64_t planes() const { return m_planes; }

    /// `bytes` are zeroed planes of `elements` each, from `firstPlane` on.
    void put(Bytes& bytes, std::int64_t elements, std::int64_t index, std::int64_t name,
             std::int64_t firstPlane = 0) const;
    /// The name in each of `elements`; nowhere for one that has none, or parts of several.
    [[nodiscard]] Table read(const Bytes& bytes, std::int64_t elements, std::int64_t firstPlane = 0) const;

private:
    std::int64_t m_count;
    int m_digitBits;
    std::int64_t m_digitsPerElement; ///< All alike, so that a torn element shows.
    std::int64_t m_planes;
};

} // namespace warplens
