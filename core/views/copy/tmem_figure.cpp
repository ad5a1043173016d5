#include "core/views/copy/tmem_figure.hpp"

#include "core/cute/algebra/recast.hpp"
#include "core/cute/atoms/tensor_memory.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "core/figure/model/links.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

class TmemLinks : public Links {
public:
    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& figure, const CellRef& ref) const override {
        const CellRef other{1 - ref.grid, ref.cell};
        const bool isInBoth = other.grid < figure.grids.size() && figure.grids[other.grid].extent.contains(ref.cell);
        return isInBoth ? std::vector{other} : std::vector<CellRef>();
    }

    [[nodiscard]] std::string remarkOn(const Figure& /*figure*/, const CellRef& ref) const override {
        return fmt::format(
            "Its address is 0x{:08X} past the tile's first, and only warp {} of a warpgroup can reach it.",
            (ref.cell.row << 16) + ref.cell.col, ref.cell.row / tmemLanesPerWarp);
    }
};

/// Returns the lane and the column of each value of each thread of the first warp.
std::vector<std::vector<Cell>> cellsOfWarp(const CopyAtom& atom, Side side) {
    const FlatLayout addresses(upcast(tmemAddressesOf(atom), atom.valueBits));
    const std::vector<std::int64_t> values = FlatLayout(atom.layouts.of(side)[1]).offsets();
    std::vector<std::vector<Cell>> cells;
    for (const std::int64_t first : FlatLayout(atom.layouts.of(side)[0]).offsets()) {
        std::vector<Cell>& ofThread = cells.emplace_back();
        for (const std::int64_t value : values) {
            const std::int64_t bit = addresses(first + value) * atom.valueBits;
            ofThread.push_back({bit / tmemLaneStrideBits, bit % tmemLaneStrideBits / tmemColumnBits});
        }
    }
    return cells;
}

Grid tmemGrid(const CopyAtom& atom, Side side) {
    const std::vector<std::vector<Cell>> cells = cellsOfWarp(atom, side);
    const Extent extent{tmemLanes, cells.back().back().col + 1};
    Grid grid{.name = toString(side), .extent = extent, .rowAxis = "lane", .colAxis = "column"};
    std::vector<std::vector<std::int64_t>> indices;
    for (std::int64_t lane = 0; lane < tmemLanes; lane += tmemLanesPerWarp) {
        for (const std::vector<Cell>& ofThread : cells) {
            std::ranges::transform(ofThread, std::back_inserter(indices.emplace_back()),
                                   [&](Cell cell) { return extent.indexOf({lane + cell.row, cell.col}); });
        }
        grid.rowGroups.push_back({lane, lane + tmemLanesPerWarp, fmt::format("warp {}", lane / tmemLanesPerWarp)});
        if (lane > 0) {
            grid.blocks.rows.push_back({lane, Border::Warp});
        }
    }
    Ownership ownership(extent, std::move(indices));
    grid.isFootprint = ownership.unownedCells() > 0;
    grid.content = std::move(ownership);
    grid.caption = "tensor memory";
    grid.heading = fmt::format("Tensor memory, and who {} it", side == Side::Destination ? "loads" : "stores");
    return grid;
}

/// Returns the lanes that the first warp moves, in cells large enough to be read beside the whole.
Grid firstWarpOf(const Grid& whole, const Ownership& ownership) {
    const Extent extent{whole.isFootprint ? tmemLanesPerWarp / 2 : tmemLanesPerWarp, whole.extent.cols};
    std::vector<std::vector<std::int64_t>> indices;
    for (std::int32_t thread = 0; thread < tmemLanesPerWarp; ++thread) {
        std::ranges::transform(ownership.indicesOf(thread), std::back_inserter(indices.emplace_back()),
                               [&](std::int64_t index) { return extent.indexOf(whole.extent.cellAt(index)); });
    }
    const double scale = static_cast<double>(tmemLanes) / static_cast<double>(extent.rows);
    Grid grid{.name = "warp 0",
              .extent = extent,
              .content = Ownership(extent, std::move(indices)),
              .rowAxis = "lane",
              .colAxis = "column"};
    grid.isFootprint = whole.isFootprint;
    grid.isCompanion = true;
    grid.heading = "Warp 0, enlarged";
    grid.cellScale = {scale, scale};
    return grid;
}

} // namespace

std::optional<Figure> tmemFigure(const TiledCopy& copy) {
    const CopyAtom& atom = copy.atom;
    const std::optional<Side> side = registerSideOfTmemCopy(atom);
    if (!side || !atom.instruction || atom.valueBits > tmemColumnBits || size(copy.tv[0]).number() != tmemLanes ||
        size(copy.tv[1]) != size(atom.layouts.reference[1])) {
        return std::nullopt;
    }
    Figure figure{.title = atom.instruction->name,
                  .subtitle = atom.instruction->ptx + ", not measured",
                  .grids = {tmemGrid(atom, *side)},
                  .threads = tmemLanes,
                  .links = std::make_shared<const TmemLinks>()};
    if (const Grid& whole = figure.grids.front(); whole.ownership() != nullptr) {
        figure.grids.push_back(firstWarpOf(whole, *whole.ownership()));
    }
    figure.placement = {.positions = {{0, 0}, {0, 1}}};
    figure.style.coloursByLane = true;
    if (figure.grids.front().isFootprint) {
        figure.key.emplace_back("A label is the thread. With one instruction, each warp moves 16 of its 32 lanes.");
    }
    figure.notes.push_back({"Lanes and columns",
                            "Tensor memory has 128 lanes of 512 columns, and a cell is 32 bits. The picture shows what "
                            "one instruction of each warp moves. Larger tensors repeat it."});
    figure.notes.push_back({"Not measured", "These are CuTe's layouts. No GPU has confirmed them for warplens."});
    return figure;
}

} // namespace warplens
