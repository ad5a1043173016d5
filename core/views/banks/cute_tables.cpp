#include "core/views/banks/cute_tables.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// The number of rows or columns that one mode of a tiler covers before it repeats.
std::int64_t periodAlong(const Tiler& tiler, std::size_t mode) {
    if (mode >= tiler.rank()) {
        return 1;
    }
    std::int64_t period = 1;
    for (const TilerLeaf& leaf : tiler[mode].leaves()) {
        if (std::holds_alternative<Underscore>(leaf)) {
            continue;
        }
        std::int64_t reach = 1;
        for (const auto& [extent, stride] : flatModes(layoutOf(leaf))) {
            reach = std::max(reach, checkedProduct(extent.value(), stride.value()));
        }
        period = checkedProduct(period, reach);
    }
    return period;
}

std::int64_t roundedUp(std::int64_t number, std::int64_t step) {
    return checkedProduct((number - 1) / step + 1, step);
}

CellTable partitionTable(const TiledCopy& copy, Side side, TileRegion region) {
    requireWithinLimit(region);
    const auto [rows, cols] = region.isTransposed ? Extent{region.extent.cols, region.extent.rows} : region.extent;
    // A tiler that is not a tuple runs through the whole matrix, rather than down its first mode.
    const Extent period = copy.tiler.isLeaf() ? Extent{1, 1} : periodOf(copy);
    const Extent covered{roundedUp(rows, period.rows), roundedUp(cols, period.cols)};
    const IntTuple shape = IntTuple::of(Integer::fixed(covered.rows), Integer::fixed(covered.cols),
                                        Integer::fixed(roundedUp(region.stages, periodAlong(copy.tiler, 2))));
    const Layout parts = threadsAndFragments(copy, side, padded(Layout(shape), copy.tiler.rank()));
    CellTable table{region, size(copy.tv.shape()[0]).value(), size(parts[1]).value()};
    requireWithinLimit(table.threads, size(parts).value());
    const std::vector<std::int64_t> ofThread = FlatLayout(parts[0]).offsets();
    table.cells.reserve(size(parts).value());
    for (const std::int64_t ofValue : FlatLayout(concatenate({parts[1], parts[2]})).offsets()) {
        for (const std::int64_t first : ofThread) {
            const auto [row, across] = covered.cellAt(first + ofValue);
            const std::int64_t stage = across / covered.cols;
            const Cell cell = region.isTransposed ? Cell{across % covered.cols, row} : Cell{row, across % covered.cols};
            const bool isInside = first + ofValue >= 0 && region.extent.contains(cell) && stage < region.stages;
            table.cells.emplace_back(isInside ? cell.row : -1, isInside ? cell.col + stage * region.extent.cols : 0);
        }
    }
    return table;
}

} // namespace

MemoryTile memoryTileOf(const Tensor& tensor, int elementBits, int log2Reach) {
    if (const int own = tensor.iterator.elementBits; own != 0 && own != elementBits) {
        throw InputError(
            fmt::format("the tensor has {}-bit elements, but the copy moves {}-bit ones", own, elementBits));
    }
    return {tensor.with(padded(tensor.layout.layout, 2)), elementBits, log2Reach};
}

Offsets tileOffsets(const MemoryTile& tile, TileRegion region) {
    std::vector<std::int64_t> ofRow(region.extent.rows);
    for (std::int64_t row = 0; row < region.extent.rows; ++row) {
        ofRow[row] = tile.down()(row);
    }
    std::vector<std::int64_t> ofCol;
    for (std::int64_t stage = 0; stage < region.stages; ++stage) {
        for (std::int64_t col = 0; col < region.extent.cols; ++col) {
            ofCol.push_back(tile.across()(col) + tile.stages()(stage));
        }
    }
    return {std::move(ofRow), std::move(ofCol), tile.swizzle()};
}

Extent periodOf(const TiledCopy& copy, bool isTransposed) {
    return {periodAlong(copy.tiler, isTransposed ? 1 : 0), periodAlong(copy.tiler, isTransposed ? 0 : 1)};
}

Traffic copyTraffic(const TiledCopy& copy, Side side, TileRegion region, AccessKind kind) {
    const std::int64_t width = size(copy.atom.layouts.of(side).shape()[1]).value();
    return {partitionTable(copy, side, region), kind, copy.atom.valueBits, width, nvidia};
}

} // namespace warplens
