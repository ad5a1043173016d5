#include "core/cute/atoms/tensor_map.hpp"

#include "core/base/diagnostic.hpp"
#include "core/hardware/hardware.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

namespace warplens {
namespace {

[[noreturn]] void throwRefusedMap(const std::string& rule) {
    throw InputError("the driver refuses this tensor map: " + rule);
}

void requireEntries(std::string_view name, const std::vector<std::int64_t>& list, std::size_t count, std::size_t rank) {
    if (list.size() != count) {
        throw InputError(
            fmt::format("a tensor map of rank {} takes {} in {}, but was given {}", rank, count, name, list.size()),
            count < rank ? "the innermost dimension has no stride" : "");
    }
}

void requireEachWithin(std::string_view name, const std::vector<std::int64_t>& list, std::int64_t least,
                       std::int64_t most) {
    for (std::size_t dim = 0; dim < list.size(); ++dim) {
        if (list[dim] < least || list[dim] > most) {
            throwRefusedMap(fmt::format("{}[{}] is {}, but must be from {} to {}", name, dim, list[dim], least, most));
        }
    }
}

std::int64_t stepsAlong(const TensorMap& map, std::size_t dim) {
    return (map.box[dim] + map.elementStrides[dim] - 1) / map.elementStrides[dim];
}

void appendRun(std::vector<ByteRun>& runs, const ByteRun& run) {
    if (run.length == 0) {
        return;
    }
    if (!runs.empty()) {
        ByteRun& last = runs.back();
        const std::int64_t next = last.globalByte == ByteRun::fill ? ByteRun::fill : last.globalByte + last.length;
        if (last.sharedByte + last.length == run.sharedByte && next == run.globalByte) {
            last.length += run.length;
            return;
        }
    }
    runs.push_back(run);
}

} // namespace

std::int64_t TensorMap::rows() const {
    std::int64_t count = 1;
    for (std::size_t dim = 1; dim < box.size(); ++dim) {
        count *= stepsAlong(*this, dim);
    }
    return count;
}

Swizzle TensorMap::swizzle() const {
    return {swizzleBytes > 0 ? exactLog2(swizzleBytes / tmaChunkBytes) : 0, 4, 3};
}

/// The rules are those of `cuTensorMapEncodeTiled` in cuda.h.
void requireEncodable(const TensorMap& map) {
    const std::size_t rank = map.dims.size();
    if (rank < 1 || rank > 5) {
        throwRefusedMap(fmt::format("it has {} dimensions, but must have from 1 to 5", rank));
    }
    if (const int bits = map.type.bits; bits != 8 && bits != 16 && bits != 32 && bits != 64) {
        throw InputError(fmt::format("warplens models tensor maps of 8, 16, 32 and 64 bits per element, not {}", bits));
    }
    requireEntries("strides", map.strideBytes, rank - 1, rank);
    requireEntries("box", map.box, rank, rank);
    requireEntries("element_strides", map.elementStrides, rank, rank);
    requireEntries("coords", map.coords, rank, rank);
    requireEachWithin("dims", map.dims, 1, std::int64_t{1} << 32);
    requireEachWithin("strides", map.strideBytes, 0, (std::int64_t{1} << 40) - 1);
    requireEachWithin("box", map.box, 1, 256);
    requireEachWithin("element_strides", map.elementStrides, 1, 8);
    for (std::size_t dim = 0; dim + 1 < rank; ++dim) {
        if (map.strideBytes[dim] % tmaChunkBytes != 0) {
            throwRefusedMap(
                fmt::format("strides[{}] is {} bytes, but must be a multiple of 16", dim, map.strideBytes[dim]));
        }
    }
    if (const std::int64_t width = map.swizzleBytes; width != 0 && width != 32 && width != 64 && width != 128) {
        throwRefusedMap(fmt::format("the swizzle is {} bytes wide, but must be 0, 32, 64 or 128", width));
    }
    if (map.rowBytes() % tmaChunkBytes != 0) {
        throwRefusedMap(fmt::format("a row of the box has {} bytes, but must have a multiple of 16", map.rowBytes()));
    }
    if (map.rowBytes() > map.pitchBytes()) {
        throwRefusedMap(fmt::format("a row of the box has {} bytes, but must fit in the swizzle's {}", map.rowBytes(),
                                    map.swizzleBytes));
    }
    if (map.fillsWithNan && (map.type.one == 1 || map.type.bits == 8)) {
        throwRefusedMap("only a floating-point type of 16 bits or more can be filled with NaN");
    }
}

void requireLoadable(const TensorMap& map) {
    requireEncodable(map);
    if (map.elementStrides.front() != 1) {
        throw InputError("warplens does not model an element stride along the innermost dimension");
    }
    using Limits = std::numeric_limits<std::int32_t>;
    if (std::ranges::any_of(map.coords, [](std::int64_t at) { return at < Limits::min() || at > Limits::max(); })) {
        throw InputError("the coordinates of a TMA load are signed 32-bit integers");
    }
    if (const std::int64_t bytes = map.coords.front() * map.elementBytes(); bytes % tmaChunkBytes != 0) {
        throw InputError(fmt::format("the GPU faults on this load with an illegal instruction: coords[0] is {} bytes "
                                     "into a row, but must be a multiple of 16 bytes",
                                     bytes));
    }
    if (map.sharedOffset < 0 || map.sharedOffset % 128 != 0) {
        throw InputError(fmt::format("the GPU faults on this load with a misaligned address: smem_offset is {}, but "
                                     "must be 0 or a positive multiple of 128",
                                     map.sharedOffset));
    }
    if (const std::int64_t end = checkedSum(map.sharedOffset, map.rows() * map.pitchBytes());
        end > nvidia.maxSharedBytes) {
        throw InputError(fmt::format("the box ends at byte {} of shared memory, but a block has at most {}", end,
                                     nvidia.maxSharedBytes));
    }
}

BoxChunk chunkOf(const TensorMap& map, std::int64_t row, std::int64_t chunkInRow) {
    const std::int64_t byteInRow = map.coords.front() * map.elementBytes() + chunkInRow * tmaChunkBytes;
    const std::int64_t unswizzled = map.sharedOffset + row * map.pitchBytes() + chunkInRow * tmaChunkBytes;
    const std::int64_t bytesLeft = byteInRow < 0 ? 0 : map.dims.front() * map.elementBytes() - byteInRow;
    BoxChunk chunk{.coords = {byteInRow / map.elementBytes()},
                   .sharedByte = map.swizzle()(unswizzled),
                   .globalByte = byteInRow,
                   .bytesRead = std::clamp<std::int64_t>(bytesLeft, 0, tmaChunkBytes)};
    for (std::size_t dim = 1; dim < map.dims.size(); ++dim) {
        const std::int64_t at = map.coords[dim] + row % stepsAlong(map, dim) * map.elementStrides[dim];
        row /= stepsAlong(map, dim);
        chunk.coords.push_back(at);
        if (at < 0 || at >= map.dims[dim]) {
            chunk.bytesRead = 0;
        } else {
            chunk.globalByte = checkedSum(chunk.globalByte, checkedProduct(at, map.strideBytes[dim - 1]));
        }
    }
    return chunk;
}

std::vector<ByteRun> runsOf(const TensorMap& map) {
    std::vector<BoxChunk> chunks;
    for (std::int64_t row = 0; row < map.rows(); ++row) {
        for (std::int64_t column = 0; column < map.rowBytes() / tmaChunkBytes; ++column) {
            chunks.push_back(chunkOf(map, row, column));
        }
    }
    std::ranges::sort(chunks, {}, &BoxChunk::sharedByte);
    std::vector<ByteRun> runs;
    for (const BoxChunk& chunk : chunks) {
        appendRun(runs, {chunk.sharedByte, chunk.globalByte, chunk.bytesRead});
        appendRun(runs, {chunk.sharedByte + chunk.bytesRead, ByteRun::fill, tmaChunkBytes - chunk.bytesRead});
    }
    return runs;
}

std::string toString(const TensorMap& map) {
    return fmt::format("TensorMap(dtype={}, dims={}, strides={}, box={}, element_strides={}, swizzle={}, coords={}, "
                       "smem_offset={}{})",
                       map.type.cppName, map.dims, map.strideBytes, map.box, map.elementStrides, map.swizzleBytes,
                       map.coords, map.sharedOffset, map.fillsWithNan ? ", nan_fill=True" : "");
}

} // namespace warplens
