#include "core/kernel/trace/tensor_map_bytes.hpp"

#include <algorithm>
#include <bit>

namespace warplens::trace {
namespace {

struct EncodedMap {
    static constexpr std::uint64_t expectedMark = 0x70616D726F736E74;
    static constexpr std::size_t maxRank = 5;

    std::uint64_t address = 0;
    std::uint64_t unused = 0; ///< CuTe clears one of these bits for some drivers.
    std::uint64_t mark = expectedMark;
    std::array<char, 8> type{}; ///< Its name in PTX.
    std::array<std::int64_t, maxRank - 1> strideBytes{};
    std::array<std::uint32_t, maxRank> lastCoords{};
    std::array<std::uint8_t, maxRank> lastInBox{};
    std::array<std::uint8_t, maxRank> elementStrides{};
    std::uint8_t rank = 0;
    std::uint8_t swizzleBytes = 0;
    std::uint8_t fillsWithNan = 0;
    std::array<std::uint8_t, 31> padding{};
};

} // namespace

TensorMapBytes bytesOf(const BoundTensorMap& bound) {
    TensorMap map = bound.map;
    map.coords.assign(map.dims.size(), 0);
    requireEncodable(map);
    EncodedMap encoded{.address = bound.address,
                       .rank = static_cast<std::uint8_t>(map.dims.size()),
                       .swizzleBytes = static_cast<std::uint8_t>(map.swizzleBytes),
                       .fillsWithNan = static_cast<std::uint8_t>(map.fillsWithNan)};
    map.type.name.copy(encoded.type.data(), encoded.type.size() - 1);
    std::ranges::copy(map.strideBytes, encoded.strideBytes.begin());
    for (std::size_t dim = 0; dim < map.dims.size(); ++dim) {
        encoded.lastCoords[dim] = static_cast<std::uint32_t>(map.dims[dim] - 1);
        encoded.lastInBox[dim] = static_cast<std::uint8_t>(map.box[dim] - 1);
        encoded.elementStrides[dim] = static_cast<std::uint8_t>(map.elementStrides[dim]);
    }
    return std::bit_cast<TensorMapBytes>(encoded);
}

std::optional<BoundTensorMap> tensorMapIn(const TensorMapBytes& bytes) {
    auto encoded = std::bit_cast<EncodedMap>(bytes);
    encoded.type.back() = '\0';
    const std::optional<ElementType> type = findElementType(encoded.type.data());
    if (encoded.mark != EncodedMap::expectedMark || !type || encoded.rank < 1 || encoded.rank > EncodedMap::maxRank) {
        return std::nullopt;
    }
    TensorMap map{.type = *type,
                  .strideBytes = {encoded.strideBytes.begin(), encoded.strideBytes.begin() + encoded.rank - 1},
                  .swizzleBytes = encoded.swizzleBytes,
                  .coords = std::vector<std::int64_t>(encoded.rank),
                  .fillsWithNan = encoded.fillsWithNan != 0};
    for (std::size_t dim = 0; dim < encoded.rank; ++dim) {
        map.dims.push_back(std::int64_t{encoded.lastCoords[dim]} + 1);
        map.box.push_back(encoded.lastInBox[dim] + 1);
        map.elementStrides.push_back(encoded.elementStrides[dim]);
    }
    return BoundTensorMap{std::move(map), encoded.address};
}

} // namespace warplens::trace
