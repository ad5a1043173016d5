#include "gpu/probes/elements.hpp"

#include <bit>
#include <cstring>

namespace warplens {

static_assert(std::endian::native == std::endian::little, "buffers are exchanged in the GPU's byte order");

void putElement(Bytes& bytes, std::int64_t index, int bits, std::uint64_t pattern) {
    const std::int64_t bit = index * bits;
    if (bits >= 8) {
        std::memcpy(&bytes[bit / 8], &pattern, bits / 8);
    } else {
        bytes[bit / 8] = static_cast<char>(static_cast<unsigned char>(bytes[bit / 8]) | pattern << (bit % 8));
    }
}

Bytes bytesOf(const Table& words) {
    Bytes bytes(words.size() * sizeof(std::int32_t));
    std::memcpy(bytes.data(), words.data(), bytes.size());
    return bytes;
}

Table wordsIn(const Bytes& bytes) {
    Table words(bytes.size() / sizeof(std::int32_t));
    std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::int32_t));
    return words;
}

DigitPlanes::DigitPlanes(std::int64_t count, int elementBits)
    : m_count(count), m_digitBits(std::min(elementBits, 8)), m_digitsPerElement(elementBits / m_digitBits),
      m_planes((static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(count))) + m_digitBits - 1) /
               m_digitBits) {}

void DigitPlanes::put(Bytes& bytes, std::int64_t elements, std::int64_t index, std::int64_t name,
                      std::int64_t firstPlane) const {
    for (std::int64_t plane = 0; plane < m_planes; ++plane) {
        // Names are stored from 1, since memory that nothing wrote is 0.
        const std::int64_t digit = (name + 1) >> (plane * m_digitBits) & ((1 << m_digitBits) - 1);
        for (std::int64_t part = 0; part < m_digitsPerElement; ++part) {
            putElement(bytes, ((firstPlane + plane) * elements + index) * m_digitsPerElement + part, m_digitBits,
                       digit);
        }
    }
}

Table DigitPlanes::read(const Bytes& bytes, std::int64_t elements, std::int64_t firstPlane) const {
    const auto digitAt = [&](std::int64_t index) {
        const std::int64_t bit = index * m_digitBits;
        return static_cast<unsigned char>(bytes[bit / 8]) >> (bit % 8) & ((1 << m_digitBits) - 1);
    };
    Table names(elements);
    for (std::int64_t index = 0; index < elements; ++index) {
        std::int32_t stored = 0;
        bool isWhole = true;
        for (std::int64_t plane = 0; plane < m_planes; ++plane) {
            const std::int64_t first = ((firstPlane + plane) * elements + index) * m_digitsPerElement;
            stored |= digitAt(first) << (plane * m_digitBits);
            for (std::int64_t part = 1; part < m_digitsPerElement; ++part) {
                isWhole = isWhole && digitAt(first + part) == digitAt(first);
            }
        }
        names[index] = isWhole && stored <= m_count ? stored - 1 : nowhere;
    }
    return names;
}

} // namespace warplens
