#include "core/kernel/sim/stacks.hpp"

#include <cstring>

namespace warplens::trace {

void Stacks::read(int lane, Offset offset, std::span<std::uint8_t> bytes) const {
    for (std::uint8_t& byte : bytes) {
        byte = static_cast<std::uint8_t>(m_words[offset / 4][lane] >> 8 * (offset % 4));
        ++offset;
    }
}

void Stacks::write(int lane, Offset offset, std::span<const std::uint8_t> bytes) {
    for (const std::uint8_t byte : bytes) {
        reinterpret_cast<std::uint8_t*>(&m_words[offset / 4][lane])[offset % 4] = byte;
        ++offset;
    }
}

void Stacks::blend(Offset offset, const Words& words, std::uint32_t bits, Mask lanes) {
    Words& held = m_words[offset / 4];
    if (lanes == allLanes && bits == ~0U) {
        held = words;
    } else {
        forEachLane(lanes, [&](int lane) { held[lane] ^= (held[lane] ^ words[lane]) & bits; });
    }
}

void Stacks::load(Offset offset, int bytes, Lanes& values) const {
    const Words& low = m_words[offset / 4];
    if (bytes == 8) {
        const Words& high = m_words[offset / 4 + 1];
        for (int lane = 0; lane < warpSize; ++lane) {
            values[lane] = low[lane] | Bits{high[lane]} << 32U;
        }
        return;
    }
    const std::uint32_t bits = ~0U >> (32 - 8 * bytes);
    for (int lane = 0; lane < warpSize; ++lane) {
        values[lane] = low[lane] >> 8 * (offset % 4) & bits;
    }
}

void Stacks::store(Offset offset, int bytes, const Lanes& values, Mask lanes) {
    const auto shift = static_cast<std::uint32_t>(8 * (offset % 4));
    Words words;
    for (int lane = 0; lane < warpSize; ++lane) {
        words[lane] = static_cast<std::uint32_t>(values[lane]) << shift;
    }
    blend(offset, words, ~0U >> (32 - 8 * std::min(bytes, 4)) << shift, lanes);
    if (bytes == 8) {
        for (int lane = 0; lane < warpSize; ++lane) {
            words[lane] = static_cast<std::uint32_t>(values[lane] >> 32U);
        }
        blend(offset + 4, words, ~0U, lanes);
    }
}

void Stacks::copy(Offset to, Offset from, std::size_t bytes, Mask lanes) {
    for (std::size_t done = 0; done < bytes;) {
        if (((to + done) | (from + done)) % 4 == 0 && bytes - done >= 4) {
            blend(to + done, m_words[(from + done) / 4], ~0U, lanes);
            done += 4;
        } else {
            Lanes values;
            load(from + done, 1, values);
            store(to + done++, 1, values, lanes);
        }
    }
}

void Stacks::fill(Offset offset, std::span<const std::uint8_t> bytes, Mask lanes) {
    for (std::size_t done = 0; done < bytes.size();) {
        const int size = (offset + done) % 4 == 0 && bytes.size() - done >= 4 ? 4 : 1;
        Bits value = 0;
        std::memcpy(&value, &bytes[done], size);
        Lanes values;
        values.fill(value);
        store(offset + done, size, values, lanes);
        done += size;
    }
}

} // namespace warplens::trace
