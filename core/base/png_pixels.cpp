#include "core/base/png_pixels.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>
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

/// For each number of pixels, the match that repeats the pixel before them: its length, and the distance 3. That of
/// none is empty.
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

/// Packs codes into a buffer that has room for them, and for eight bytes more.
struct DeflateBits {
    char* end = nullptr; ///< The byte that is not full yet.
    std::uint64_t waiting = 0;
    std::uint32_t count = 0;

    /// At most 63 bits may wait for a flush, which leaves up to 7.
    void put(DeflateCode code) {
        waiting |= std::uint64_t{code.bits} << count;
        count += code.count;
    }
    void flush() {
        static_assert(std::endian::native == std::endian::little);
        std::memcpy(end, &waiting, sizeof waiting);
        end += count / 8;
        waiting >>= count / 8 * 8;
        count %= 8;
    }
};

/// Pixels of a row that all differ from those above them by the same amount.
struct PixelRun {
    std::uint32_t begin = 0;
    std::uint32_t difference = 0;
};

/// Subtracts each of the three colours, modulo 256.
std::uint32_t colourDifference(std::uint32_t pixel, std::uint32_t above) {
    return (((pixel | 0x808080U) - (above & 0x7F7F7FU)) ^ ((pixel ^ ~above) & 0x808080U)) & 0xFFFFFFU;
}

/// Lists a row's runs in `room`, and after them one that begins at its end. Text makes most runs short, so that a
/// branch on where they end would mostly be mispredicted. Writes the differences into `line`, which is all zeros and
/// has one byte to spare.
std::span<const PixelRun> runsOfRow(std::span<const std::uint32_t> row, const std::uint32_t* above, PixelRun* room,
                                    std::uint8_t* line) {
    constexpr std::size_t group = 8;
    PixelRun* next = room;
    std::uint32_t previous = UINT32_MAX;
    const auto add = [&](std::size_t x) {
        const std::uint32_t difference = colourDifference(row[x], above[x]);
        *next = {static_cast<std::uint32_t>(x), difference};
        next += difference != previous ? 1 : 0;
        previous = difference;
        const std::uint32_t bytes = __builtin_bswap32(difference << 8U);
        std::memcpy(line + 3 * x, &bytes, sizeof bytes);
    };
    std::size_t x = 0;
    for (; x + group <= row.size(); x += group) {
        if (previous != 0 || std::memcmp(&row[x], above + x, group * sizeof previous) != 0) {
            for (std::size_t i = 0; i < group; ++i) {
                add(x + i);
            }
        }
    }
    for (; x < row.size(); ++x) {
        add(x);
    }
    *next = {static_cast<std::uint32_t>(row.size())};
    return {room, next + 1};
}

DeflateBits withRuns(DeflateBits bits, std::span<const PixelRun> runs) {
    for (std::size_t i = 0; i + 1 < runs.size(); ++i) {
        const std::uint32_t difference = runs[i].difference;
        bits.put(literalCodes[difference >> 16U]);
        bits.put(literalCodes[difference >> 8U & 0xFFU]);
        bits.put(literalCodes[difference & 0xFFU]);
        std::size_t left = runs[i + 1].begin - runs[i].begin - 1;
        for (; left > maxRunPixels; left -= maxRunPixels) {
            bits.put(runCodes[maxRunPixels]);
            bits.flush();
        }
        bits.put(runCodes[left]);
        bits.flush();
    }
    return bits;
}

} // namespace

void appendPngData(std::string& data, std::span<const std::uint32_t> pixels, std::size_t width) {
    constexpr std::uint8_t upFilter = 2;
    data += "\x78\x01";                      // This is zlib's header.
    std::vector<char> codes(4 * width + 16); // A pixel takes at most 27 bits.
    DeflateBits bits{codes.data()};
    bits.put({0b011, 3}); // The last block, with fixed codes.
    const std::vector<std::uint32_t> black(width);
    std::vector<PixelRun> runs(width + 1);
    std::vector<std::uint8_t> line(1 + 3 * width + 1);
    std::uint32_t checksum = 1;
    for (const std::uint32_t* above = black.data(); !pixels.empty();
         above = pixels.data(), pixels = pixels.subspan(width)) {
        std::ranges::fill(line, 0);
        line[0] = upFilter;
        bits.put(literalCodes[upFilter]);
        bits = withRuns(bits, runsOfRow(pixels.first(width), above, runs.data(), &line[1]));
        data.append(codes.data(), std::exchange(bits.end, codes.data()));
        checksum = libdeflate_adler32(checksum, line.data(), line.size() - 1);
    }
    bits.put({0, 7 + 7}); // The end of the block, and of its byte.
    bits.flush();
    data.append(codes.data(), bits.end);
    for (const std::uint32_t shift : {24U, 16U, 8U, 0U}) {
        data.push_back(static_cast<char>(checksum >> shift));
    }
}

} // namespace warplens
