#pragma once

#include "gpu/probes/probe.hpp"

namespace warplens {

// Arrays of elements as a GPU holds them: packed from the low bits up.

/// Sets one element, of up to 64 bits, in `bytes`. Its bits must still be zero.
void putElement(Bytes& bytes, std::int64_t index, int bits, std::uint64_t pattern);

[[nodiscard]] Bytes bytesOf(const Table& words);
[[nodiscard]] Table wordsIn(const Bytes& bytes);

/// Lets each element carry a number, its *name*, that may be too large for it. The array is stored several times, and
/// each such *plane* holds one digit of every name. A kernel treats all planes alike, with one block for each.
class DigitPlanes {
public:
    /// Makes enough planes for the names from 0 to `count - 1`.
    DigitPlanes(std::int64_t count, int elementBits);

    [[nodiscard]] std::int64_t planes() const { return m_planes; }

    /// Gives the element at `index` its name. `bytes` holds zeroed planes of `elements` elements each, from
    /// `firstPlane` on.
    void put(Bytes& bytes, std::int64_t elements, std::int64_t index, std::int64_t name,
             std::int64_t firstPlane = 0) const;
    /// Reads back the name of each element. The result is `nowhere` for an element that has no name, or parts of
    /// several.
    [[nodiscard]] Table read(const Bytes& bytes, std::int64_t elements, std::int64_t firstPlane = 0) const;

private:
    std::int64_t m_count;
    int m_digitBits;
    /// How often an element repeats its digit. A partly copied element then stands out.
    std::int64_t m_digitsPerElement;
    std::int64_t m_planes;
};

} // namespace warplens
