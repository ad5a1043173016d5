#include "core/views/banks/vectors.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace warplens {
namespace {

/// The first value that is not where its vector needs it. If it starts the vector, that is misaligned.
template <class OffsetOf>
std::optional<Owner> firstMisplaced(const Traffic& traffic, const OffsetOf& offsetOf, std::int64_t width) {
    for (std::int32_t value = 0; value < traffic.values(); ++value) {
        const std::int64_t place = value % width;
        for (std::int32_t thread = 0; thread < traffic.threads(); ++thread) {
            const std::optional<Cell> cell = traffic.cellOf(thread, value);
            const std::optional<Cell> first = traffic.cellOf(thread, value - place);
            if (cell.has_value() != first.has_value() ||
                (cell && first && offsetOf(*cell) != offsetOf(*first) + place)) {
                return Owner{thread, value};
            }
            // Asked last, since values that lie apart are the likelier cause.
            if (first && place == width - 1 && offsetOf(*first) % width != 0) {
                return Owner{thread, static_cast<std::int32_t>(value - place)};
            }
        }
    }
    return std::nullopt;
}

/// One run of a layout, and a cell's coordinate in it.
struct Digit {
    int mode = 0;
    std::int64_t stride = 0;
    std::int64_t coordinate = 0;
};

std::vector<Digit> digitsOf(const MemoryTile& tile, TileRegion region, Cell cell) {
    std::vector<Digit> digits;
    const auto add = [&](int mode, const FlatLayout& layout, std::int64_t index) {
        for (const auto& [extent, stride] : layout.runs()) {
            digits.push_back({mode, stride, index % extent});
            index /= extent;
        }
    };
    add(0, tile.down(), cell.row);
    add(1, tile.across(), cell.col % region.extent.cols);
    add(2, tile.stages(), cell.col / region.extent.cols);
    return digits;
}

void blameStart(WidestVector& vector, std::int64_t width, std::span<const Digit> digits, Owner owner,
                std::int64_t offset) {
    for (const auto& [mode, stride, coordinate] : digits) {
        if (stride != 1 && coordinate * stride % width != 0) {
            vector.stride = stride;
            vector.limit = fmt::format("the stride {} of mode {} is no multiple of {}", stride, mode, width);
            return;
        }
    }
    vector.limit = fmt::format("value {} of thread {} is at offset {}, which is no multiple of {}", owner.value,
                               owner.thread, offset, width);
}

void blameStep(WidestVector& vector, const MemoryTile& tile, TileRegion region, Owner owner, Cell before, Cell cell) {
    const std::string values = fmt::format("values {} and {} of thread {} are ({},{}) and ({},{})", owner.value - 1,
                                           owner.value, owner.thread, before.row, before.col, cell.row, cell.col);
    vector.limit = values + ", which are no neighbours";
    const std::vector<Digit> from = digitsOf(tile, region, before);
    const std::vector<Digit> to = digitsOf(tile, region, cell);
    for (std::size_t i = 0; i < to.size(); ++i) {
        if (to[i].coordinate > from[i].coordinate && to[i].stride != 1) {
            vector.stride = to[i].stride;
            vector.limit = fmt::format("{}, and the stride {} of mode {} parts them", values, to[i].stride, to[i].mode);
        }
    }
}

void blame(WidestVector& vector, const Traffic& traffic, const MemoryTile& tile, const Offsets& offsets) {
    const std::int64_t width = std::max(2 * vector.values, traffic.width());
    const std::optional<Owner> owner =
        firstMisplaced(traffic, [&](Cell cell) { return offsets.unswizzled(cell); }, width);
    if (!owner) {
        const std::optional<Swizzle>& swizzle = tile.swizzle();
        vector.limit = fmt::format("{} moves pieces of {}", swizzle ? toString(*swizzle) : "the layout",
                                   counted(vector.values, "element"));
        return;
    }
    const bool isFirst = owner->value % width == 0;
    const std::optional<Cell> cell = traffic.cellOf(owner->thread, owner->value);
    const std::optional<Cell> before = traffic.cellOf(owner->thread, owner->value - (isFirst ? 0 : 1));
    if (!cell || !before) {
        vector.limit = "the layout ends inside a thread's values";
    } else if (isFirst) {
        blameStart(vector, width, digitsOf(tile, traffic.region(), *cell), *owner, offsets.unswizzled(*cell));
    } else {
        blameStep(vector, tile, traffic.region(), *owner, *before, *cell);
    }
}

} // namespace

bool keepsWhole(const Traffic& traffic, const Offsets& offsets, std::int64_t width) {
    return width == 1 || !firstMisplaced(traffic, offsets, width);
}

WidestVector widestVector(const Traffic& traffic, const MemoryTile& tile) {
    const Offsets offsets(tile, traffic.region());
    WidestVector vector{1, traffic.elementBits()};
    for (; vector.bits < 8 * maxVectorBytes; vector.values *= 2, vector.bits *= 2) {
        if (traffic.valuesPerTile() % (2 * vector.values) != 0) {
            vector.limit = fmt::format("a thread has {} in a tile", counted(traffic.valuesPerTile(), "value"));
            break;
        }
        if (!keepsWhole(traffic, offsets, 2 * vector.values)) {
            blame(vector, traffic, tile, offsets);
            break;
        }
    }
    return vector;
}

std::string sizeText(std::int64_t bits) {
    return bits % 8 == 0 ? counted(bits / 8, "byte") : counted(bits, "bit");
}

} // namespace warplens
