#pragma once

// The shadow values that a TaintTracker keeps beside registers and memory.

#include "core/kernel/sim/operation.hpp"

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

/// The taints of a warp's registers, or of the bytes of its stacks. An entry stands for one register or one byte, in
/// all lanes. Most entries are clean or were never written, and then cost only two masks.
class LaneTaints {
public:
    /// The lanes in which the entry has tainted bits.
    [[nodiscard]] Mask lanesOf(std::size_t entry) const { return m_entries[entry].tainted; }
    [[nodiscard]] Taint at(std::size_t entry, int lane) const;

    void set(std::size_t entry, int lane, Taint taint);
    void clear(std::size_t entry, Mask lanes) {
        m_entries[entry].tainted &= ~lanes;
        m_entries[entry].stored &= ~lanes;
    }
    /// Makes room for the entries from `first` to `end`, and marks them as never written if `isUnwritten`, or else as
    /// clean.
    void reset(std::size_t first, std::size_t end, Mask lanes, bool isUnwritten);
    void copy(std::size_t to, std::size_t from, Mask lanes);

private:
    /// The taints of a warp's stacks could need gigabytes. Past this many rows, tainted bytes lose their tags.
    static constexpr std::size_t maxRows = std::size_t{1} << 15;

    struct Entry {
        Mask tainted = 0;
        /// The tainted lanes whose taint is stored in the row. The other tainted lanes were never written.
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
    /// Starts with the given bits of each byte marked as never written.
    explicit ByteTaints(std::vector<std::uint8_t> bits) : m_bits(std::move(bits)) {}

    /// The tainted bits of each byte, up to the last byte that was ever tainted.
    [[nodiscard]] const std::vector<std::uint8_t>& bits() const { return m_bits; }
    [[nodiscard]] bool isClean(std::size_t offset, std::size_t bytes) const {
        if (std::uint32_t word = 0; bytes == sizeof word && offset + bytes <= m_bits.size()) {
            std::memcpy(&word, &m_bits[offset], sizeof word);
            return word == 0;
        }
        std::uint8_t any = 0;
        for (const std::size_t end = std::min(offset + bytes, m_bits.size()); offset < end; ++offset) {
            any |= m_bits[offset];
        }
        return any == 0;
    }
    [[nodiscard]] Taint at(std::size_t offset) const;

    void set(std::size_t offset, Taint taint);
    void clear(std::size_t offset, std::size_t bytes) {
        for (const std::size_t end = std::min(offset + bytes, m_bits.size()); offset < end; ++offset) {
            m_bits[offset] = 0;
        }
    }

private:
    static constexpr std::size_t bytesInPage = 256;

    std::vector<std::uint8_t> m_bits;
    std::vector<std::unique_ptr<std::array<Tag, bytesInPage>>> m_tags;
};

} // namespace warplens::trace
