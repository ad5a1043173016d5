#include "core/figure/model/repeated_grid.hpp"

#include <fmt/core.h>

#include <numeric>

namespace warplens {
namespace {

constexpr std::int64_t maxOwners = std::int64_t{1} << 21;

std::vector<ValueMode> valueModesOf(const Grid& grid) {
    if (!grid.valueModes.empty()) {
        return grid.valueModes;
    }
    return {{"in the tile", grid.ownership()->valuesPerThread()}, {"down", 1}, {"across", 1}};
}

} // namespace

Grid repeatedOver(const Grid& grid, Extent extent) {
    requireListable(extent);
    Grid larger{.name = grid.name,
                .extent = extent,
                .content = grid.memory().value_or(Storage::Registers),
                .rowAxis = grid.rowAxis,
                .colAxis = grid.colAxis,
                .caption = grid.caption,
                .type = grid.type,
                .periods = grid.periods,
                .atoms = grid.atoms,
                .registers = grid.registers,
                .isOneBlock = grid.isOneBlock};
    const Ownership* const ownership = grid.ownership();
    if (ownership == nullptr) {
        return larger;
    }
    const std::vector<ValueMode> modes = valueModesOf(grid);
    const Extent tiles{(extent.rows - 1) / grid.extent.rows + 1, (extent.cols - 1) / grid.extent.cols + 1};
    const std::int64_t values = checkedProduct(ownership->valuesPerThread(), tiles.rows * tiles.cols);
    const std::span<const std::int32_t> threads = ownership->threads();
    if (values > maxOwners / std::ssize(threads)) {
        throw InputError(fmt::format("over {}×{}, {} has more thread/value pairs than the limit of {}", extent.rows,
                                     extent.cols, grid.name, maxOwners));
    }
    const std::int64_t perColumn = modes[0].extent * modes[1].extent;
    std::vector<std::int64_t> indices;
    indices.reserve(values * std::ssize(threads));
    for (const std::int32_t thread : threads) {
        const std::vector<std::int64_t> own = ownership->indicesOf(thread);
        for (std::int64_t value = 0; value < values; ++value) {
            const std::int64_t across = value / (perColumn * tiles.rows);
            const Cell tile{value / perColumn % tiles.rows, across / modes[2].extent};
            const std::optional<Cell> inTile =
                ownership->cellAt(own[value % perColumn + across % modes[2].extent * perColumn]);
            const Cell cell =
                inTile ? Cell{inTile->row + tile.row * grid.extent.rows, inTile->col + tile.col * grid.extent.cols}
                       : Cell{-1, -1};
            indices.push_back(extent.contains(cell) ? extent.indexOf(cell) : -1);
        }
    }
    larger.content = Ownership(extent, {threads.begin(), threads.end()}, indices, ownership->lanesPerWarp());
    larger.valueModes = modes;
    larger.valueModes[1].extent *= tiles.rows;
    larger.valueModes[2].extent *= tiles.cols;
    larger.blocks = findBlocks(*larger.ownership(), grid.blocks.atoms);
    return larger;
}

Extent commonTileOf(Extent one, Extent other) {
    const auto common = [](std::int64_t a, std::int64_t b) { return checkedProduct(a / std::gcd(a, b), b); };
    return {common(one.rows, other.rows), common(one.cols, other.cols)};
}

} // namespace warplens
