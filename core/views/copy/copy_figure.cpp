#include "core/views/copy/copy_figure.hpp"

#include "core/cute/algebra/composition.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/figure/model/links.hpp"
#include "core/views/copy/tmem_figure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

Storage storageOf(const CopyAtom& atom, Side side) {
    if (!atom.instruction) {
        return Storage::Registers;
    }
    return side == Side::Source ? atom.instruction->source : atom.instruction->destination;
}

/// Where one side of an ldmatrix or stmatrix is. Empty for any other instruction.
std::string placeOfSide(const CopyAtom& atom, Side side) {
    const std::string ptx = atom.instruction ? atom.instruction->ptx : "";
    if (!ptx.starts_with("ldmatrix") && !ptx.starts_with("stmatrix")) {
        return {};
    }
    return ptx.starts_with("ld") == (side == Side::Source) ? "shared memory" : "registers";
}

void outlineMatrices(Grid& grid) {
    constexpr std::int64_t rows = 8;
    for (std::int64_t first = 0; first < grid.extent.rows && grid.extent.rows > rows; first += rows) {
        grid.rowGroups.push_back({first, first + rows, fmt::format("matrix {}", first / rows)});
        if (first > 0) {
            grid.blocks.rows.push_back({first, Border::Warp});
        }
    }
}

Grid sideGrid(const CopyAtom& atom, Side side, Extent extent, const Layout& tv, const Layout& threadIds,
              std::int32_t lanes = warpSize) {
    Grid grid{.name = toString(side), .extent = extent, .content = storageOf(atom, side)};
    grid.caption = side == Side::Source ? "source" : "destination";
    if (const std::string place = placeOfSide(atom, side); !place.empty()) {
        grid.heading = grid.name + ": " + place;
    }
    if (grid.memory() == Storage::Registers) {
        assignOwners(grid, tv, threadIds, {}, lanes);
        grid.expectedOwners = std::max<std::int64_t>(1, size(tv).value() / (extent.rows * extent.cols));
    }
    return grid;
}

AtomMap atomMapOf(const CopyAtom& atom, Side side, std::int64_t threads) {
    const std::int64_t threadsPerAtom = size(atom.layouts.threadIds).value();
    AtomMap atoms{.count = static_cast<std::int32_t>((threads + threadsPerAtom - 1) / threadsPerAtom),
                  .values = static_cast<std::int32_t>(size(atom.layouts.of(side).shape()[1]).value())};
    for (std::int64_t thread = 0; thread < threads; ++thread) {
        atoms.ofThread.push_back(static_cast<std::int32_t>(thread / threadsPerAtom));
    }
    return atoms;
}

std::string describe(const CopyAtom& atom) {
    return fmt::format("{} on {}", atom.instruction ? atom.instruction->name : "an unnamed atom",
                       atom.type ? std::string(atom.type->cppName) : fmt::format("{}-bit elements", atom.valueBits));
}

/// The same cell of the source and of the destination is the same element.
class CopyLinks : public Links {
public:
    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& ref) const override {
        return {{1 - ref.grid, ref.cell}};
    }

    [[nodiscard]] std::string remarkOn(const Figure& figure, const CellRef& ref) const override {
        const Grid& other = figure.grids[1 - ref.grid];
        return fmt::format("It {} {}.", ref.grid == 0 ? "goes to" : "comes from",
                           other.ownership() != nullptr ? toString(other.ownership()->ownersOf(ref.cell))
                                                        : memoryName(other.memory().value_or(Storage::Shared)));
    }
};

} // namespace

Figure copyFigure(const TiledCopy& copy) {
    if (std::optional<Figure> figure = tmemFigure(copy)) {
        return std::move(*figure);
    }
    const IntTuple tile = shapeOf(copy.tiler);
    const Extent extent{size(tile[0]).value(), size(take(tile, 1, tile.rank())).value()};
    const Integer threads = size(copy.tv.shape()[0]);
    Figure figure{.title = fmt::format("Tiled copy {}×{}", extent.rows, extent.cols),
                  .subtitle = describe(copy.atom),
                  .threads = threads.value(),
                  .reasons = reasonsFor(copy),
                  .links = std::make_shared<const CopyLinks>()};
    if (copy.atom.tma) {
        figure.notes.push_back({"TMA", "Each thread is a CTA. Under a multicast CuTe gives it a whole box from where "
                                       "its share starts, but it moves only that share."});
    }
    for (const Side side : copySides) {
        figure.grids.push_back(sideGrid(copy.atom, side, extent, threadValueLayout(copy, side), Layout(threads),
                                        copy.purpose ? warpSizeOf(copy.purpose->mma.atom) : warpSize));
        if (Grid& grid = figure.grids.back(); grid.ownership() != nullptr) {
            grid.atoms = atomMapOf(copy.atom, side, figure.threads);
        }
    }
    return figure;
}

Figure copyFigure(const CopyAtom& atom) {
    const CopyLayouts& layouts = atom.layouts;
    const std::int64_t elements = std::min(cosize(layouts.reference).value(), size(layouts.reference).value());
    const std::int64_t rowBits = atom.instruction ? atom.instruction->rowBits : 0;
    const std::int64_t perRow =
        std::max<std::int64_t>(1, rowBits > 0 ? rowBits / atom.valueBits : size(layouts.source.shape()[1]).value());
    const Extent extent{(elements + perRow - 1) / perRow, perRow};
    // The atom numbers its elements along the rows, and a grid's index counts down the columns.
    const Layout toIndex(IntTuple::of(Integer::fixed(extent.cols), Integer::fixed(extent.rows)),
                         IntTuple::of(Integer::fixed(extent.rows), Integer::fixed(1)));
    Figure figure{.title = describe(atom),
                  .subtitle = atom.instruction ? atom.instruction->ptx : "",
                  .threads = size(layouts.threadIds).value(),
                  .links = std::make_shared<const CopyLinks>()};
    figure.subtitle += figure.subtitle.starts_with("tcgen05") ? ", not measured" : "";
    for (const Side side : copySides) {
        const bool hasOwners = storageOf(atom, side) == Storage::Registers;
        figure.grids.push_back(sideGrid(
            atom, side, extent, hasOwners ? composition(toIndex, layouts.of(side)) : toIndex, layouts.threadIds));
        if (!placeOfSide(atom, side).empty() && figure.subtitle.find(".m8n8") != std::string::npos) {
            outlineMatrices(figure.grids.back());
        }
    }
    figure.notes.push_back({"One instruction",
                            "The cells are the elements that it moves. In memory, a thread's cells are those at the "
                            "address that it supplies; in registers, those that it holds. The atom's layouts yield the "
                            "row-major offset."});
    return figure;
}

} // namespace warplens
