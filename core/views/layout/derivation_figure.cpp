#include "core/views/layout/derivation_figure.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/links.hpp"
#include "core/views/layout/table_grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace warplens {
namespace {

/// Inputs are drawn beside a result of up to this many elements, if they have no more themselves.
constexpr std::int64_t maxLinkedCells = 65536;

bool isSmall(const Layout& layout) {
    const Integer elements = size(layout);
    return elements.isKnown() && elements.value() <= maxLinkedCells &&
           std::ranges::all_of(layout.stride().leaves(), &Integer::isKnown);
}

/// Links each cell of a result with the cells of its inputs that stand behind it.
class DerivationLinks : public Links {
public:
    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& figure, const CellRef& ref) const override {
        const Grid& own = figure.grids[ref.grid];
        std::vector<CellRef> linked;
        for (std::size_t index = 0; index < figure.grids.size(); ++index) {
            const Grid& other = figure.grids[index];
            if (other.indexOfResult && !own.indexOfResult) {
                const Cell cell = other.extent.cellAt(
                    (*other.indexOfResult)(own.offsets()->firstIndex() + own.extent.indexOf(ref.cell)));
                // A ragged tile reaches past its input, and has nothing behind it there.
                if (other.extent.contains(cell)) {
                    linked.push_back({index, cell});
                }
            } else if (own.indexOfResult && !other.indexOfResult) {
                for (std::int64_t at = 0; at < other.extent.rows * other.extent.cols; ++at) {
                    if ((*own.indexOfResult)(other.offsets()->firstIndex() + at) == own.extent.indexOf(ref.cell)) {
                        linked.push_back({index, other.extent.cellAt(at)});
                    }
                }
            }
        }
        return linked;
    }

    [[nodiscard]] std::string remarkOn(const Figure& figure, const CellRef& ref) const override {
        constexpr std::size_t maxListed = 4;
        const std::vector<CellRef> linked = linksOf(figure, ref);
        std::vector<std::string> names;
        for (const CellRef& cell : std::span(linked).first(std::min(linked.size(), maxListed))) {
            names.push_back(cellName(figure, cell));
        }
        if (linked.size() > maxListed) {
            names.push_back(fmt::format("{} more", linked.size() - maxListed));
        }
        return names.empty() ? ""
                             : fmt::format("It {} {}.", figure.grids[ref.grid].indexOfResult ? "gives" : "comes from",
                                           join(names, " and "));
    }
};

Tiles tilesOfResult(const Grid& grid, const FlatLayout& tileOf) {
    Tiles tiles{std::vector<std::int32_t>(grid.extent.rows * grid.extent.cols),
                static_cast<std::int32_t>(tileOf.highest() + 1)};
    for (std::int64_t index = 0; index < std::ssize(tiles.ofIndex); ++index) {
        tiles.ofIndex[index] = static_cast<std::int32_t>(tileOf(grid.offsets()->firstIndex() + index));
    }
    return tiles;
}

/// A ragged tile runs on into the next column. In the logical order, the tile that is at home there comes later.
Tiles tilesOfDividend(const Grid& grid, Derivation divide) {
    divide.grouping = Grouping::Logical;
    const FlatLayout tileOf(tileIndexOf(divide));
    const FlatLayout indexOf(inputsOf(divide).front().indexOf);
    Tiles tiles{std::vector<std::int32_t>(grid.extent.rows * grid.extent.cols, -1),
                static_cast<std::int32_t>(tileOf.highest() + 1)};
    for (std::int64_t index = 0; index < indexOf.size(); ++index) {
        if (const std::int64_t at = indexOf(index); at >= 0 && at < std::ssize(tiles.ofIndex)) {
            tiles.ofIndex[at] = static_cast<std::int32_t>(tileOf(index));
        }
    }
    return tiles;
}

void addTiles(Figure& figure, const Derivation& derivation, std::size_t inputs) {
    const FlatLayout tileOf(tileIndexOf(derivation));
    for (Grid& result : std::span(figure.grids).subspan(inputs)) {
        result.tiles = tilesOfResult(result, tileOf);
    }
    if (derivation.kind == Derivation::Kind::Divide) {
        figure.grids.front().tiles = tilesOfDividend(figure.grids.front(), derivation);
    } else if (derivation.second.isLeaf() && inputs == 2) {
        // Each element of the pattern stands for one tile.
        Tiles& tiles = figure.grids[1].tiles;
        tiles.count = static_cast<std::int32_t>(figure.grids[1].extent.rows * figure.grids[1].extent.cols);
        tiles.ofIndex.resize(tiles.count);
        std::iota(tiles.ofIndex.begin(), tiles.ofIndex.end(), 0);
    }
    for (Grid& tiler : std::span(figure.grids).subspan(1, inputs - 1)) {
        tiler.isMinor = tiler.tiles.empty();
    }
}

} // namespace

void addInputs(Figure& figure, const Derivation& derivation) {
    const std::vector<DerivationInput> inputs = inputsOf(derivation);
    if (!std::ranges::all_of(inputs, [](const DerivationInput& input) {
            return isSmall(input.tensor.layout.layout) && isSmall(input.indexOf);
        })) {
        figure.notes.push_back(
            {"Inputs",
             fmt::format("They are drawn only where each has at most {} elements, all known.", maxLinkedCells)});
        return;
    }
    for (Grid& result : figure.grids) {
        result.name.front() = 'R';
        result.heading = result.heading.empty() ? "" : 'R' + result.heading.substr(1);
    }
    for (Cell& position : figure.placement.positions) {
        position.col += std::ssize(inputs);
    }
    std::vector<std::string> names;
    std::vector<std::string> lines;
    for (const auto& [name, tensor, indexOf] : inputs) {
        Grid grid = tableGrid(name, tensor, {});
        grid.indexOfResult = FlatLayout(indexOf);
        grid.isShaded = names.empty();
        figure.grids.insert(figure.grids.begin() + std::ssize(names), std::move(grid));
        figure.placement.positions.insert(figure.placement.positions.begin() + std::ssize(names),
                                          {0, std::ssize(names)});
        names.push_back(name);
        lines.push_back(name + " = " + toString(tensor.layout));
    }
    figure.links = std::make_shared<const DerivationLinks>();
    figure.mainGrid = inputs.size();
    if (derivation.kind != Derivation::Kind::Composition) {
        addTiles(figure, derivation, inputs.size());
    }
    const std::string tiler = join(std::span(names).subspan(1), ", ");
    figure.title =
        fmt::format("R = {}(A, {})", derivation.function, derivation.second.isLeaf() ? tiler : "<" + tiler + ">");
    figure.notes.push_back({"Inputs", join(lines, "\n")});
}

} // namespace warplens
