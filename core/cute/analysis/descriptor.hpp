#pragma once

#include "core/cute/analysis/memory_tile.hpp"

#include <cstdint>
#include <string>

namespace warplens {

/// A shared-memory matrix descriptor, by which wgmma finds an operand. Rows run along M or N, and columns along K.
///
/// Memory is made of blocks of 8 lines, each `lineBytes` long. In a K-major operand a line lies in a row, and in an
/// MN-major one in a column. The two offsets lead from a block to its neighbours:
///
///                           next along M or N    next along K
///     K-major, no swizzle   stride               leading
///     K-major, swizzled     stride               leading, which only a sparse wgmma on 32-byte lines needs
///     MN-major, no swizzle  stride               leading
///     MN-major, swizzled    leading              stride
///
/// The hardware applies the swizzle to the address that results.
struct Descriptor {
    bool isMnMajor = false; ///< The major mode is not a field of the descriptor. The instruction states it.
    /// The width of the swizzle, which is 32, 64 or 128 bytes, or 16 without a swizzle.
    std::int64_t lineBytes = 16;
    std::int64_t startBytes = 0;
    /// The leading offset. It is absent if the instruction reads too little to need it.
    std::optional<std::int64_t> leadingBytes;
    std::optional<std::int64_t> strideBytes;

    /// Reads the 64 bits that an instruction was given.
    [[nodiscard]] static Descriptor fromBits(std::uint64_t bits, bool isMnMajor);

    /// Returns the bytes from the start to an element, before the swizzle.
    [[nodiscard]] std::int64_t bytesTo(Cell cell, std::int64_t elementBytes) const;
    /// Returns the address at which the hardware finds an element.
    [[nodiscard]] std::int64_t addressOf(Cell cell, std::int64_t elementBytes) const;
    /// Returns the 64 bits that the instruction takes.
    [[nodiscard]] std::uint64_t bits() const;
    /// Returns a text such as "K-major, 128-byte swizzle".
    [[nodiscard]] std::string modeText() const;
};

/// The bytes along K that one dense wgmma reads.
inline constexpr std::int64_t wgmmaDepthBytes = 32;

/// Returns the descriptor for the part of `tile` that starts at `first`, in the stage that starts `stageOffset`
/// elements in. Throws InputError, with the reason, if no descriptor can describe that part.
[[nodiscard]] Descriptor descriptorOf(const MemoryTile& tile, Cell first, Extent part, std::int64_t stageOffset = 0);

/// A layout as an operand of wgmma.
struct WgmmaTile {
    /// The operand. It is repeated along K if the layout has no stages and is too narrow for an instruction.
    MemoryTile tile;
    Extent part; ///< The part that one instruction reads, with as many rows as it can take.
};

/// Returns `tensor` as an operand of wgmma, or nothing unless it has one of wgmma's swizzles, which gives the width of
/// its elements. Throws InputError if it has such a swizzle but no instruction fits its shape.
[[nodiscard]] std::optional<WgmmaTile> asWgmmaTile(const Tensor& tensor);

/// Lists the descriptor's fields for the tile's first part, and the start of each step along K, one per line. Throws
/// InputError if a part of the first 16 stages has no descriptor.
[[nodiscard]] std::string explainDescriptor(const WgmmaTile& operand);

} // namespace warplens
