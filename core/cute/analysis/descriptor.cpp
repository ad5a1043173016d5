#include "core/cute/analysis/descriptor.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <tuple>

namespace warplens {
namespace {

constexpr std::int64_t unitBytes = 16;
constexpr std::int64_t linesPerBlock = 8;
constexpr std::int64_t fieldLimit = (std::int64_t{1} << 14) * unitBytes;

std::int64_t lineBytesOf(const MemoryTile& tile) {
    const std::optional<Swizzle>& swizzle = tile.swizzle();
    if (!swizzle) {
        return unitBytes;
    }
    if (swizzle->shift() != 3 || swizzle->bits() > 3 || swizzle->base() > 4 ||
        (std::int64_t{tile.elementBits()} << swizzle->base()) != 8 * unitBytes) {
        throw InputError(
            fmt::format("{} on {}-bit elements is not one of wgmma's swizzles", toString(*swizzle), tile.elementBits()),
            "on byte addresses, wgmma's swizzles are Sw<1,4,3>, Sw<2,4,3> and Sw<3,4,3>");
    }
    return unitBytes << swizzle->bits();
}

int modeOf(const Descriptor& descriptor) {
    return (8 - std::countr_zero(static_cast<std::uint64_t>(descriptor.lineBytes))) % 4;
}

std::string offsetText(const std::optional<std::int64_t>& bytes, std::string_view axis) {
    return bytes ? fmt::format("{} bytes, to the next block along {}; field {}", *bytes, axis, *bytes / unitBytes)
                 : "not used";
}

} // namespace

Descriptor Descriptor::fromBits(std::uint64_t bits, bool isMnMajor) {
    const auto field = [&](unsigned shift) { return static_cast<std::int64_t>(bits >> shift & 0x3FFFU) * unitBytes; };
    return {isMnMajor, unitBytes << (4 - (bits >> 62U)) % 4, field(0), field(16), field(32)};
}

std::int64_t Descriptor::bytesTo(Cell cell, std::int64_t elementBytes) const {
    const auto [line, inLine] =
        isMnMajor ? std::pair(cell.col, cell.row * elementBytes) : std::pair(cell.row, cell.col * elementBytes);
    // Only for an MN-major operand without a swizzle do the two offsets change places.
    const bool isSwapped = isMnMajor && lineBytes == unitBytes;
    const std::int64_t toNextLines = (isSwapped ? leadingBytes : strideBytes).value_or(0);
    const std::int64_t toNextPart = (isSwapped ? strideBytes : leadingBytes).value_or(0);
    return line % linesPerBlock * lineBytes + line / linesPerBlock * toNextLines + inLine % lineBytes +
           inLine / lineBytes * toNextPart;
}

std::int64_t Descriptor::addressOf(Cell cell, std::int64_t elementBytes) const {
    const std::int64_t address = startBytes + bytesTo(cell, elementBytes);
    return address ^ (address >> 7 & (lineBytes / unitBytes - 1)) * unitBytes;
}

std::uint64_t Descriptor::bits() const {
    const auto field = [](std::int64_t bytes) { return static_cast<std::uint64_t>(bytes / unitBytes); };
    // An offset that is not used is written as CuTe writes it.
    const std::int64_t unusedLeading = !isMnMajor && lineBytes > unitBytes ? unitBytes : 0;
    return field(startBytes) | field(leadingBytes.value_or(unusedLeading)) << 16U |
           field(strideBytes.value_or(0)) << 32U | static_cast<std::uint64_t>(modeOf(*this)) << 62U;
}

std::string Descriptor::modeText() const {
    return fmt::format("{}-major, {} swizzle", isMnMajor ? "MN" : "K",
                       lineBytes == unitBytes ? "no" : fmt::format("{}-byte", lineBytes));
}

Descriptor descriptorOf(const MemoryTile& tile, Cell first, Extent part, std::int64_t stageOffset) {
    if (!tile.extent().contains(first) ||
        !tile.extent().contains({first.row + part.rows - 1, first.col + part.cols - 1})) {
        throw InputError(fmt::format("one wgmma reads {}×{} elements from ({},{}), past the end of the tile", part.rows,
                                     part.cols, first.row, first.col));
    }
    const std::int64_t elementBytes = tile.elementBits() / 8;
    const auto bytesTo = [&](Cell cell) {
        return (tile.unswizzledOffsetOf({first.row + cell.row, first.col + cell.col}) -
                tile.unswizzledOffsetOf(first)) *
               elementBytes;
    };
    Descriptor descriptor{bytesTo({0, 1}) != elementBytes, lineBytesOf(tile),
                          (stageOffset + tile.unswizzledOffsetOf(first)) * elementBytes};
    if (descriptor.isMnMajor && (elementBytes != 2 || bytesTo({1, 0}) != elementBytes)) {
        throw InputError(elementBytes == 2 ? "neither mode of the tile has the stride 1"
                                           : "wgmma needs the stride 1 along K, except for 16-bit elements");
    }
    const bool isSwizzled = descriptor.lineBytes > unitBytes;
    const std::int64_t perLine = descriptor.lineBytes / elementBytes;
    const Extent block = descriptor.isMnMajor ? Extent{perLine, linesPerBlock} : Extent{linesPerBlock, perLine};
    const auto down = part.rows > block.rows ? std::optional(bytesTo({block.rows, 0})) : std::nullopt;
    const auto across = part.cols > block.cols ? std::optional(bytesTo({0, block.cols})) : std::nullopt;
    std::tie(descriptor.leadingBytes, descriptor.strideBytes) =
        descriptor.isMnMajor && isSwizzled ? std::pair(down, across) : std::pair(across, down);
    for (const std::int64_t bytes : {descriptor.startBytes, down.value_or(0), across.value_or(0)}) {
        if (bytes < 0 || bytes >= fieldLimit || bytes % unitBytes != 0) {
            throw InputError(fmt::format(
                "a descriptor holds multiples of 16 bytes below 256 KiB, but this tile needs an offset of {}", bytes));
        }
    }
    for (std::int64_t index = 0; index < part.rows * part.cols; ++index) {
        const auto [row, col] = part.cellAt(index);
        const std::int64_t read = descriptor.bytesTo({row, col}, elementBytes);
        if (read != bytesTo({row, col})) {
            throw InputError(fmt::format(
                "as {}, wgmma looks for ({},{}) {} bytes after ({},{}), but the layout has it {} bytes after",
                descriptor.modeText(), first.row + row, first.col + col, read, first.row, first.col,
                bytesTo({row, col})));
        }
    }
    return descriptor;
}

std::optional<WgmmaTile> asWgmmaTile(const Tensor& tensor) {
    const std::optional<Swizzling>& swizzling = tensor.layout.swizzling;
    if (const std::optional<Swizzling> any = swizzling ? swizzling : swizzlingOf(tensor.iterator)) {
        any->requireWidth();
    }
    int bits = tensor.iterator.swizzle ? tensor.iterator.elementBits : 0;
    if (swizzling && swizzling->elementBits == 0 && swizzling->swizzle.shift() == 3 && swizzling->swizzle.base() <= 4) {
        bits = 128 >> swizzling->swizzle.base();
    } else if (swizzling) {
        bits = swizzling->elementBits;
    }
    if (bits != 8 && bits != 16 && bits != 32) {
        return std::nullopt;
    }
    const std::int64_t depth = 8 * wgmmaDepthBytes / bits;
    const MemoryTile given(tensor, bits);
    const MemoryTile tile = given.stages().size() == 1 ? given.repeatedTo({1, depth}) : given;
    const auto [rows, cols] = tile.extent();
    if (rows % linesPerBlock != 0 || cols % depth != 0 || rows * cols > fieldLimit || tile.bytes(true) > fieldLimit) {
        throw InputError(fmt::format(
            "wgmma reads multiples of 8 rows and {} columns within 256 KiB, but this tile is {}×{} and takes {} KiB",
            depth, rows, cols, tile.bytes(true) / 1024));
    }
    std::int64_t height = 256;
    // A part that is followed by another must end where a block does.
    const std::int64_t blockRows = tile.across()(1) == 1 ? linesPerBlock : 8 * lineBytesOf(tile) / bits;
    while (height > linesPerBlock && height != rows && (rows % height != 0 || height % blockRows != 0)) {
        height -= linesPerBlock;
    }
    return WgmmaTile{tile, {height, depth}};
}

std::string explainDescriptor(const WgmmaTile& operand) {
    constexpr std::size_t maxSteps = 8;
    constexpr std::int64_t maxStages = 16;
    const auto& [tile, part] = operand;
    const Descriptor first = descriptorOf(tile, {}, part);
    const Extent parts{tile.extent().rows / part.rows, tile.extent().cols / part.cols};
    for (std::int64_t index = 1; index < parts.rows * parts.cols * std::min(tile.stages().size(), maxStages); ++index) {
        const Cell at = parts.cellAt(index % (parts.rows * parts.cols));
        static_cast<void>(descriptorOf(tile, {at.row * part.rows, at.col * part.cols}, part,
                                       tile.stages()(index / (parts.rows * parts.cols))));
    }
    std::vector<std::string> starts;
    for (std::int64_t k = 0; k < tile.extent().cols && starts.size() <= maxSteps; k += part.cols) {
        starts.push_back(starts.size() == maxSteps ? "…" : std::to_string(descriptorOf(tile, {0, k}, part).startBytes));
    }
    const bool isTurned = first.isMnMajor && first.lineBytes > unitBytes;
    const std::array lines{
        fmt::format("For {}×{} elements of {} bits, {}; mode field {}.", part.rows, part.cols, tile.elementBits(),
                    first.modeText(), modeOf(first)),
        fmt::format("Leading offset (LBO): {}.", offsetText(first.leadingBytes, isTurned ? "M or N" : "K")),
        fmt::format("Stride offset (SBO): {}.", offsetText(first.strideBytes, isTurned ? "K" : "M or N")),
        fmt::format("The steps of {} along K start at {} bytes into the tile.", part.cols, join(starts, ", ")),
        fmt::format(
            "A block is 8 lines of {} bytes. Fields count 16 bytes, so the descriptor is {:#018x} + address / 16, "
            "for a tile aligned to {} bytes.",
            first.lineBytes, first.bits(), first.lineBytes > unitBytes ? first.lineBytes * linesPerBlock : unitBytes)};
    return join(lines, "\n");
}

} // namespace warplens
