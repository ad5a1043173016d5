#pragma once

#include "core/cute/algebra/swizzle.hpp"
#include "core/cute/atoms/element_type.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

/// TMA moves and swizzles memory in aligned chunks of this many bytes.
inline constexpr std::int64_t tmaChunkBytes = 16;

/// The names of the element types, in the order of `CUtensorMapDataType`.
inline constexpr auto tensorMapTypes = std::to_array<std::string_view>(
    {"u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f64", "bf16", "f32", "tf32", "tf32"});

/// A tiled tensor map, as `cuTensorMapEncodeTiled` takes it, and one load of its box. Lists have the innermost
/// dimension first.
///
/// The rows of the box follow each other in shared memory. Under a swizzle each takes the swizzle's whole width, and
/// the swizzle acts on the address. With a 32-byte swizzle, the two chunks of rows 0 to 5 land like this:
///
///     byte    0   16   32   48   64   80   96  112  128  144  160  176
///     chunk  0a   0b   1a   1b   2a   2b   3a   3b   4b   4a   5b   5a
struct TensorMap {
    ElementType type;
    std::vector<std::int64_t> dims;
    std::vector<std::int64_t> strideBytes; ///< For each dimension but the innermost.
    std::vector<std::int64_t> box;
    std::vector<std::int64_t> elementStrides;
    std::int64_t swizzleBytes = 0;
    std::vector<std::int64_t> coords; ///< Where the box starts in the tensor.
    std::int64_t sharedOffset = 0;    ///< The destination, in bytes from a multiple of 1,024.
    bool fillsWithNan = false;

    [[nodiscard]] std::int64_t elementBytes() const { return type.bits / 8; }
    [[nodiscard]] std::int64_t rowBytes() const { return box.front() * elementBytes(); }
    /// Returns the distance between rows in shared memory.
    [[nodiscard]] std::int64_t pitchBytes() const { return swizzleBytes > 0 ? swizzleBytes : rowBytes(); }
    [[nodiscard]] std::int64_t rows() const;
    /// Returns the bytes that the barrier must expect, which include fill.
    [[nodiscard]] std::int64_t transactionBytes() const { return rows() * rowBytes(); }
    /// Returns the swizzle on byte addresses.
    [[nodiscard]] Swizzle swizzle() const;
};

/// Throws an InputError that names the rule, if the driver would refuse the map.
void requireEncodable(const TensorMap& map);

/// Throws an InputError that names the rule, if the driver would refuse the map or the GPU would fault on the load.
/// The functions below take only a map that has passed.
void requireLoadable(const TensorMap& map);

/// One chunk of the box.
struct BoxChunk {
    std::vector<std::int64_t> coords; ///< Those of its first element in the tensor.
    std::int64_t sharedByte = 0;      ///< Counted as TensorMap::sharedOffset is.
    std::int64_t globalByte = 0;      ///< It has a meaning only if some bytes are read.
    std::int64_t bytesRead = 0;       ///< The bytes after these lie outside the tensor, and are filled.
};

[[nodiscard]] BoxChunk chunkOf(const TensorMap& map, std::int64_t row, std::int64_t chunkInRow);

/// Neighbouring bytes of shared memory that come from neighbouring bytes of the tensor, or that are all fill.
struct ByteRun {
    static constexpr std::int64_t fill = -1;

    std::int64_t sharedByte = 0;
    std::int64_t globalByte = fill;
    std::int64_t length = 0;
};

/// Returns all that the load writes, in the order of shared memory.
[[nodiscard]] std::vector<ByteRun> runsOf(const TensorMap& map);

/// Writes the `TensorMap(…)` call that gives this map.
[[nodiscard]] std::string toString(const TensorMap& map);

} // namespace warplens
