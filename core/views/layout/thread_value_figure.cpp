#include "core/views/layout/thread_value_figure.hpp"

#include "core/figure/model/links.hpp"
#include "core/views/layout/table_grid.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// A larger table could not be read beside its tile.
constexpr std::int64_t maxTableEntries = 4096;

/// An entry of the table is the index of a cell of the tile.
class IndexLinks : public Links {
public:
    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& figure, const CellRef& ref) const override {
        const Grid& own = figure.grids[ref.grid];
        const std::size_t other = 1 - ref.grid;
        if (own.holdsIndices) {
            return {{other, figure.grids[other].extent.cellAt(own.offsets()->offsetOf(ref.cell))}};
        }
        std::vector<CellRef> entries;
        for (const Owner& owner : own.ownership()->ownersOf(ref.cell)) {
            entries.push_back({other, {owner.thread, owner.value}});
        }
        return entries;
    }
};

/// The table goes to the left, with cells that make it about as high as the tile.
void linkTable(Figure& figure, std::size_t tableNumber) {
    Grid& table = figure.grids[tableNumber];
    Grid& tile = figure.grids[1 - tableNumber];
    table.holdsIndices = tile.showsIndices = true;
    table.rowAxis = "thread";
    table.colAxis = "value";
    table.periods = {};
    table.formulas.explanation = "row is the thread and col its value. The index counts the tile's cells column-major.";
    table.formulas.steps.back().name = "index";
    table.heading = tableNumber == 0 ? table.name + ": indices" : "";
    table.cellScale.down = tile.extent.rows * 2 <= table.extent.rows ? 0.5 : 1;
    figure.grids.back().isCompanion = true;
    figure.placement.positions = {{0, tableNumber == 0 ? 0 : 1}, {0, tableNumber == 0 ? 1 : 0}};
    figure.mainGrid = 0;
    figure.links = std::make_shared<const IndexLinks>();
}

} // namespace

Figure threadValueFigure(const Layout& layout, Extent tile) {
    if (layout.rank() != 2) {
        throw InputError(fmt::format("a layout of rank {} cannot be read as thread/value", layout.rank()),
                         "it needs two modes: threads, then values");
    }
    requireListable(tile);
    const FlatLayout flat(layout);
    if (flat.lowest() < 0 || flat.highest() >= tile.rows * tile.cols) {
        throw InputError(fmt::format("the layout reaches index {}, but a {}×{} tile has the indices 0 to {}",
                                     flat.lowest() < 0 ? flat.lowest() : flat.highest(), tile.rows, tile.cols,
                                     tile.rows * tile.cols - 1));
    }
    const Integer threads = size(layout.shape()[0]);
    Figure figure{.title = "Thread/value layout", .subtitle = toString(layout), .threads = threads.value()};
    assignOwners(figure.grids.emplace_back(Grid{"TV", tile}), layout, Layout(threads));
    figure.notes.push_back(indexNote(figure.grids.front()));
    figure.explainsIndex = true;
    if (flat.size() <= maxTableEntries) {
        figure.grids.push_back(tableGrid("Indices", Tensor{{}, {layout}}, {}));
        figure.grids.back().isOptional = true;
        linkTable(figure, 1);
    }
    return figure;
}

void addOperandTile(Figure& figure, const Layout& layout, const Offer& offer, Operand operand) {
    Grid& tile = figure.grids.emplace_back(Grid{.name = offer.operand,
                                                .extent = offer.tile,
                                                .rowAxis = toString(rowAxis(operand)),
                                                .colAxis = toString(columnAxis(operand)),
                                                .caption = "as in " + offer.atom});
    assignOwners(tile, layout, Layout(size(layout.shape()[0])));
    linkTable(figure, 0);
    figure.explainsIndex = true;
    figure.lineKey.clear();
}

Note indexNote(const Grid& grid) {
    return {"An index only names a coordinate",
            fmt::format("A TV layout yields index = {} + {}·{} for {}: it always counts column-major. An offset exists "
                        "only once a memory layout is applied to that coordinate, and any memory layout will do.",
                        grid.rowAxis, grid.extent.rows, grid.colAxis, grid.name)};
}

} // namespace warplens
