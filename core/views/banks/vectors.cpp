#include "core/views/banks/vectors.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace warplens {
namespace {

/// One flat mode of a layout, with a cell's coordinate in it.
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
            vector.limit = fmt::format("the stride {} of mode {} is not a multiple of {}", stride, mode, width);
            return;
        }
    }
    vector.limit = fmt::format("value {} of thread {} is at offset {}, which is not a multiple of {}", owner.value,
                               owner.thread, offset, width);
}

void blameStep(WidestVector& vector, const MemoryTile& tile, TileRegion region, Owner owner, Cell before, Cell cell) {
    const std::string values = fmt::format("values {} and {} of thread {} are ({},{}) and ({},{})", owner.value - 1,
                                           owner.value, owner.thread, before.row, before.col, cell.row, cell.col);
    vector.limit = values + ", which are not neighbours in memory";
    const std::vector<Digit> from = digitsOf(tile, region, before);
    const std::vector<Digit> to = digitsOf(tile, region, cell);
    for (std::size_t i = 0; i < to.size(); ++i) {
        if (to[i].coordinate > from[i].coordinate && to[i].stride != 1) {
            vector.stride = to[i].stride;
            vector.limit =
                fmt::format("{}, and the stride {} of mode {} separates them", values, to[i].stride, to[i].mode);
        }
    }
}

void blame(WidestVector& vector, const Traffic& traffic, const MemoryTile& tile, Offsets offsets) {
    offsets.setSwizzle(std::nullopt);
    const std::int64_t width = std::max(2 * vector.values, traffic.width());
    const std::optional<Owner> owner = firstMisplaced(traffic, offsets, width);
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
        vector.limit = "the layout ends in the middle of a thread's values";
    } else if (isFirst) {
        blameStart(vector, width, digitsOf(tile, traffic.region(), *cell), *owner, offsets.unswizzled(*cell));
    } else {
        blameStep(vector, tile, traffic.region(), *owner, *before, *cell);
    }
}

} // namespace

WidestVector widestVector(const Traffic& traffic, const MemoryTile& tile) {
    const Offsets offsets = tileOffsets(tile, traffic.region());
    WidestVector vector{1, traffic.elementBits()};
    for (; vector.bits < 8 * traffic.hardware().maxVectorBytes; vector.values *= 2, vector.bits *= 2) {
        if (traffic.valuesPerTile() % (2 * vector.values) != 0) {
            vector.limit = fmt::format("a thread has only {} in each tile", counted(traffic.valuesPerTile(), "value"));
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
