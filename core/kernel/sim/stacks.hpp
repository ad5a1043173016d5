#pragma once

#include "core/kernel/sim/lanes.hpp"

namespace warplens::trace {

/// The stacks of a warp's lanes. As in a GPU's local memory, the words at one offset lie side by side.
class Stacks {
public:
    using Words = std::array<std::uint32_t, warpSize>;

    /// The size of one lane's stack in bytes.
    [[nodiscard]] std::size_t size() const { return m_tainted.size(); }
    void grow(std::size_t bytes) {
        if (bytes > size()) {
            m_words.resize((bytes + 3) / 4);
            m_tainted.resize(bytes);
        }
    }
    [[nodiscard]] std::span<const Words> words() const { return m_words; }

    // These two move some bytes of one lane.
    void read(int lane, Offset offset, std::span<std::uint8_t> bytes) const;
    void write(int lane, Offset offset, std::span<const std::uint8_t> bytes);

    // These two move one number of each lane. It has 1, 2, 4 or 8 bytes, and must be aligned.
    void load(Offset offset, int bytes, Lanes& values) const;
    void store(Offset offset, int bytes, const Lanes& values, Mask lanes);

    void copy(Offset to, Offset from, std::size_t bytes, Mask lanes);
    /// Gives the same bytes to all `lanes`.
    void fill(Offset offset, std::span<const std::uint8_t> bytes, Mask lanes);

    /// For each byte from `offset` on, the lanes that a TaintTracker follows.
    [[nodiscard]] Mask* tainted(Offset offset) { return m_tainted.data() + offset; }

private:
    /// Gives `lanes` the `bits` of `words`.
    void blend(Offset offset, const Words& words, std::uint32_t bits, Mask lanes);

    std::vector<Words> m_words;
    std::vector<Mask> m_tainted;
};

} // namespace warplens::trace
