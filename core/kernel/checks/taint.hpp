#pragma once

// The shadow values that a TaintTracker keeps beside registers and memory.

#include "core/kernel/checks/taint_rules.hpp"

#include <cstring>

namespace warplens::trace {

/// Extra information about tainted bits, such as where they came from. Each subclass of TaintTracker gives the number
/// its own meaning.
using Tag = std::uint64_t;

/// The shadow value of a register or of a byte.
struct Taint {
    Bits bits = 0; ///< A mask of the value's bits that are tainted.
    Tag tag = 0;   ///< What is known about those bits. It is 0 for bits that were never written.

    explicit operator bool() const { return bits != 0; }
};

/// Taints every bit if any bit is tainted.
[[nodiscard]] inline Taint spread(Taint taint) {
    return {taint ? ~Bits{0} : 0, taint.tag};
}

/// The part of a taint that is `bits` wide and starts at bit `shift`.
[[nodiscard]] inline Taint sliceOf(Taint taint, int shift, int bits) {
    return {taint.bits >> shift & lowBits(bits), taint.tag};
}

/// The taints of a warp's registers, or of the bytes of its stacks. An entry stands for one register or one byte, in
/// all lanes. The simulator keeps each entry's mask of tainted lanes, since it clears them by itself. Most entries are
/// clean or were never written, and then cost no more than that.
class LaneTaints {
public:
    [[nodiscard]] Taint at(std::size_t entry, Mask tainted, int lane) const;
    void set(std::size_t entry, Mask& tainted, int lane, Taint taint);

    /// Makes room for the entries from `first` to `end`, and forgets their taints. Those lanes of them that are tainted
    /// from now on count as never written.
    void forget(std::size_t first, std::size_t end, Mask lanes);
    /// The lanes of an entry whose taint, if they have one, is not merely that they were never written.
    [[nodiscard]] Mask storedLanes(std::size_t entry) const { return m_entries[entry].stored; }

private:
    /// The taints of a warp's stacks could need gigabytes. Past this many rows, tainted bytes lose their tags.
    static constexpr std::size_t maxRows = std::size_t{1} << 15;

    struct Entry {
        Mask stored = 0;
        std::uint32_t row = 0; ///< One more than an index into m_rows, or 0 if the entry has no row.
    };

    std::vector<Entry> m_entries;
    std::deque<std::array<Taint, warpSize>> m_rows;
};

/// The taints of the bytes of one array.
class ByteTaints {
public:
    ByteTaints() = default;
    /// Starts with the given bits of each byte marked as never written. Empty `bits` mark none.
    explicit ByteTaints(const Contents& bits) : m_bits(bits), m_maxTainted(bits.size()) {}

    /// If this is false, some bytes may be tainted.
    [[nodiscard]] bool isSurelyClean() const { return m_maxTainted == 0; }
    /// The tainted bits of each of the array's bytes.
    [[nodiscard]] Contents bits(std::int64_t bytes) const { return m_bits.resized(bytes); }
    /// The bytes must be those of an aligned access.
    [[nodiscard]] bool isClean(Offset offset, int bytes) {
        const std::uint8_t* const bits = m_bits.toRead(offset);
        if (std::uint32_t word = 0; bytes == sizeof word) {
            std::memcpy(&word, bits, sizeof word);
            return word == 0;
        }
        return std::count(bits, bits + bytes, 0) == bytes;
    }
    [[nodiscard]] Taint at(Offset offset);

    void set(Offset offset, Taint taint);
    /// The bytes must be those of an aligned access.
    void clear(Offset offset, int bytes);

private:
    static constexpr std::size_t tagsInPage = 256;

    Contents m_bits;
    std::int64_t m_maxTainted = 0; ///< No more bytes than this are tainted.
    PageTable<std::array<Tag, tagsInPage>> m_tags;
};

} // namespace warplens::trace
