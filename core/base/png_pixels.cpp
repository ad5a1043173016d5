#include "core/base/png_pixels.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

namespace warplens {
namespace {

constexpr std::size_t maxRunPixels = 258 / 3;

struct DeflateCode {
    std::uint32_t bits = 0;
    std::uint32_t count = 0;
};

/// Huffman codes are packed from their most significant bit, and all else from the least.
constexpr DeflateCode reversedCode(std::uint32_t code, std::uint32_t count) {
    std::uint32_t bits = 0;
    for (std::uint32_t bit = 0; bit < count; ++bit) {
        bits = bits << 1U | (code >> bit & 1U);
    }
    return {bits, count};
}

constexpr std::array<DeflateCode, 256> literalCodes = [] {
    std::array<DeflateCode, 256> codes{};
    for (std::uint32_t byte = 0; byte < codes.size(); ++byte) {
        codes[byte] = byte < 144 ? reversedCode(0x30 + byte, 8) : reversedCode(0x190 + byte - 144, 9);
    }
    return codes;
}();

/// For each number of pixels, the match that repeats the pixel before them: its length, and the distance 3.
constexpr std::array<DeflateCode, maxRunPixels + 1> runCodes = [] {
    std::array<DeflateCode, maxRunPixels + 1> codes{};
    for (std::uint32_t pixels = 1; pixels <= maxRunPixels; ++pixels) {
        const std::uint32_t past = 3 * pixels - 3;
        const std::uint32_t extra = past < 8 || pixels == maxRunPixels ? 0 : 29 - std::countl_zero(past);
        const std::uint32_t symbol = pixels == maxRunPixels ? 285 : 257 + 4 * extra + (past >> extra);
        const DeflateCode length = symbol < 280 ? reversedCode(symbol - 256, 7) : reversedCode(0xC0 + symbol - 280, 8);
        codes[pixels] = {length.bits | (past & ((1U << extra) - 1)) << length.count |
                             reversedCode(2, 5).bits << (length.count + extra),
                         length.count + extra + 5};
    }
    return codes;
}();

class DeflateBits {
public:
    void put(DeflateCode code) {
        m_waiting |= std::uint64_t{code.bits} << m_count;
        m_count += code.count;
        if (m_count >= 32) {
            flush(4);
        }
    }
    /// Ends the stream at a whole byte.
    [[nodiscard]] std::string finish() {
        flush((m_count + 7) / 8);
        return std::move(m_bytes);
    }

private:
    void flush(std::uint32_t bytes) {
        static_assert(std::endian::native == std::endian::little);
        m_bytes.append(std::bit_cast<std::array<char, sizeof m_waiting>>(m_waiting).data(), bytes);
        m_waiting >>= 8 * bytes;
        m_count -= std::min(m_count, 8 * bytes);
    }

    std::string m_bytes{"\x78\x01"}; ///< It starts with zlib's header.
    std::uint64_t m_waiting = 0;
    std::uint32_t m_count = 0;
};

/// Subtracts each of the three colours, modulo 256.
std::uint32_t colourDifference(std::uint32_t pixel, std::uint32_t above) {
    return (((pixel | 0x808080U) - (above & 0x7F7F7FU)) ^ ((pixel ^ ~above) & 0x808080U)) & 0xFFFFFFU;
}

/// Writes one row's differences as codes, and as bytes into `line`, which is all zeros.
void putRow(DeflateBits& bits, std::span<const std::uint32_t> row, const std::uint32_t* above, std::uint8_t* line) {
    constexpr std::size_t group = 8;
    for (std::size_t x = 0; x < row.size();) {
        const std::uint32_t difference = colourDifference(row[x], above[x]);
        std::size_t end = x + 1;
        while (difference == 0 && end + group <= row.size() &&
               std::memcmp(&row[end], above + end, group * sizeof difference) == 0) {
            end += group;
        }
        while (end < row.size() && colourDifference(row[end], above[end]) == difference) {
            ++end;
        }
        const std::array bytes{static_cast<std::uint8_t>(difference >> 16U),
                               static_cast<std::uint8_t>(difference >> 8U), static_cast<std::uint8_t>(difference)};
        for (const std::uint8_t byte : bytes) {
            bits.put(literalCodes[byte]);
        }
        for (std::size_t left = end - x - 1; left > 0; left -= std::min(left, maxRunPixels)) {
            bits.put(runCodes[std::min(left, maxRunPixels)]);
        }
        for (; difference != 0 && x < end; ++x) {
            std::memcpy(line + 3 * x, bytes.data(), bytes.size());
        }
        x = end;
    }
}

} // namespace

std::string pngDataOf(std::span<const std::uint32_t> pixels, std::size_t width) {
    constexpr std::uint8_t upFilter = 2;
    DeflateBits bits;
    bits.put({0b011, 3}); // The last block, with fixed codes.
    const std::vector<std::uint32_t> black(width);
    std::vector<std::uint8_t> line(1 + 3 * width);
    std::uint32_t checksum = 1;
    for (const std::uint32_t* above = black.data(); !pixels.empty();
         above = pixels.data(), pixels = pixels.subspan(width)) {
        std::ranges::fill(line, 0);
        line[0] = upFilter;
        bits.put(literalCodes[upFilter]);
        putRow(bits, pixels.first(width), above, &line[1]);
        checksum = libdeflate_adler32(checksum, line.data(), line.size());
    }
    bits.put({0, 7}); // The end of the block.
    std::string data = bits.finish();
    for (const std::uint32_t shift : {24U, 16U, 8U, 0U}) {
        data.push_back(static_cast<char>(checksum >> shift));
    }
    return data;
}

} // namespace warplens
