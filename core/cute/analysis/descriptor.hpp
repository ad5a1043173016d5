#pragma once

#include "core/cute/analysis/memory_tile.hpp"

#include <cstdint>
#include <string>

namespace warplens {

/// How wgmma finds an operand in shared memory. Rows run along M or N, and columns along K.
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
    bool isMnMajor = false;      ///< Not one of its fields: the instruction says so.
    std::int64_t lineBytes = 16; ///< 32, 64 or 128 with a swizzle of that width.
    std::int64_t startBytes = 0;
    std::optional<std::int64_t> leadingBytes; ///< Nothing where the instruction does not get that far.
    std::optional<std::int64_t> strideBytes;

    /// The 64 bits that the instruction takes.
    [[nodiscard]] std::uint64_t bits() const;
    /// "K-major, 128-byte swizzle".
    [[nodiscard]] std::string modeText() const;
};

/// The bytes along K that one dense wgmma reads.
inline constexpr std::int64_t wgmmaDepthBytes = 32;

/// For the part of `tile` that starts at `first`, in the stage that starts `stageOffset` elements in.
/// Throws InputError, with the reason, if no descriptor reads that part where the tile has it.
[[nodiscard]] Descriptor descriptorOf(const MemoryTile& tile, Cell first, Extent part, std::int64_t stageOffset = 0);

/// A layout as an operand of wgmma.
struct WgmmaTile {
    MemoryTile tile; ///< Repeated along K if the layout has no stages and is too narrow for an instruction.
    Extent part;     ///< What one instruction reads: as many rows as it can.
};

/// Nothing unless `tensor` has one of wgmma's swizzles, which tells the width of its elements.
/// Throws InputError if it has, but no instruction fits its shape.
[[nodiscard]] std::optional<WgmmaTile> asWgmmaTile(const Tensor& tensor);

/// The fields for the tile's first part, and the start of each step along K. One a line.
/// Throws as descriptorOf, for any part of the first 16 stages.
[[nodiscard]] std::string explainDescriptor(const WgmmaTile& operand);

} // namespace warplens
