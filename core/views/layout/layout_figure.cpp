#include "core/views/layout/layout_figure.hpp"

#include "core/base/text.hpp"
#include "core/cute/analysis/descriptor.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/links.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Inputs are drawn beside a result of up to this many elements, if they have no more themselves.
constexpr std::int64_t maxLinkedCells = 65536;

/// How many cells each nested part of a mode spans, from the innermost out.
std::vector<std::int64_t> periodsOf(const IntTuple& shape) {
    std::vector<std::int64_t> periods;
    std::int64_t period = 1;
    for (const Integer& extent : shape.leaves()) {
        if (period > 1 && extent.value() > 1) {
            periods.push_back(period);
        }
        period *= extent.value();
    }
    return periods;
}

Grid tableGrid(std::string name, const Tensor& tensor, std::span<const std::int64_t> slice) {
    const OffsetTable table(tensor, slice);
    const IntTuple& shape = tensor.layout.layout.shape();
    const bool isLine = shape.rank() == 1;
    const IntTuple across(IntTuple::Modes(shape.modes().begin() + 1, shape.modes().end() - std::ssize(slice)));
    return {.name = std::move(name),
            .extent = table.extent(),
            .content = table,
            .rowAxis = isLine ? "i" : "row",
            .isTransposed = isLine,
            .periods = Periods{periodsOf(shape[0]), periodsOf(across)},
            .formulas = offsetFormulas(table, isLine)};
}

bool isSmall(const Layout& layout) {
    const Integer elements = size(layout);
    return elements.isKnown() && elements.value() <= maxLinkedCells &&
           std::ranges::all_of(layout.stride().leaves(), &Integer::isKnown);
}

/// Links each cell of a result, which is the last grid, with the cells of its inputs that stand behind it.
class DerivationLinks : public Links {
public:
    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& figure, const CellRef& ref) const override {
        const std::size_t last = figure.grids.size() - 1;
        const Grid& result = figure.grids[last];
        std::vector<CellRef> linked;
        const std::int64_t firstIndex = result.offsets()->firstIndex();
        const auto behind = [&](std::size_t input, std::int64_t index) {
            const Grid& grid = figure.grids[input];
            return CellRef{input,
                           grid.extent.cellAt(grid.indexOfResult ? (*grid.indexOfResult)(firstIndex + index) : index)};
        };
        for (std::size_t input = 0; ref.grid == last && input < last; ++input) {
            // A ragged tile reaches past its input, and has nothing behind it there.
            if (const CellRef cell = behind(input, result.extent.indexOf(ref.cell));
                figure.grids[input].extent.contains(cell.cell)) {
                linked.push_back(cell);
            }
        }
        for (std::int64_t index = 0; ref.grid != last && index < result.extent.rows * result.extent.cols; ++index) {
            if (behind(ref.grid, index) == ref) {
                linked.push_back({last, result.extent.cellAt(index)});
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
    figure.grids.back().name = "R";
    std::vector<std::string> names;
    std::vector<std::string> lines;
    for (const auto& [name, tensor, indexOf] : inputs) {
        Grid grid = tableGrid(name, tensor, {});
        grid.indexOfResult = FlatLayout(indexOf);
        grid.isShaded = names.empty();
        figure.grids.insert(figure.grids.end() - 1, std::move(grid));
        names.push_back(name);
        lines.push_back(name + " = " + toString(tensor.layout));
    }
    figure.links = std::make_shared<const DerivationLinks>();
    figure.mainGrid = figure.grids.size() - 1;
    const std::string tiler = join(std::span(names).subspan(1), ", ");
    figure.title =
        fmt::format("R = {}(A, {})", derivation.function, derivation.second.isLeaf() ? tiler : "<" + tiler + ">");
    figure.notes.push_back({"Inputs", join(lines, "\n")});
}

void noteDescriptor(Figure& figure, const Tensor& tensor) {
    try {
        if (const std::optional<WgmmaTile> operand = asWgmmaTile(tensor)) {
            figure.notes.push_back({"The wgmma descriptor", explainDescriptor(*operand)});
        }
    } catch (const InputError& error) {
        // Only a layout with a swizzle on bytes was surely meant for wgmma.
        if (tensor.layout.swizzling && tensor.layout.swizzling->elementBits > 0) {
            figure.notes.push_back({"No wgmma descriptor reads this", describe(error.diagnostic())});
        }
    }
}

} // namespace

std::vector<std::int64_t> sliceExtents(const Value& value) {
    std::vector<std::int64_t> extents;
    const IntTuple shape = hasLayout(value) || value.get<IntTuple>() != nullptr ? asShape(value) : Integer();
    for (std::size_t mode = 2; mode < shape.rank(); ++mode) {
        extents.push_back(size(shape[mode]).number());
    }
    return extents;
}

Figure offsetsFigure(const Value& value, std::span<const std::int64_t> slice) {
    const Tensor tensor = asTensor(value);
    Figure figure{.title = value.get<Tensor>() != nullptr ? "Tensor" : "Layout",
                  .subtitle = tensor.iterator.swizzle ? toString(tensor) : toString(value)};
    const std::vector<std::int64_t> extents = sliceExtents(value);
    if (slice.size() > extents.size()) {
        throw InputError(fmt::format("the slice has {}, but the layout has {} past the second",
                                     counted(std::ssize(slice), "coordinate"), counted(std::ssize(extents), "mode")));
    }
    figure.slice.assign(slice.begin(), slice.end());
    figure.slice.resize(extents.size());
    std::string where = "at (_,_";
    for (std::size_t i = 0; i < extents.size(); ++i) {
        if (figure.slice[i] < 0 || figure.slice[i] >= extents[i]) {
            throw InputError(fmt::format("mode {} has no slice {}", i + 2, figure.slice[i]),
                             fmt::format("its size is {}", extents[i]));
        }
        where += fmt::format(",{}", figure.slice[i]);
    }
    figure.grids.push_back(tableGrid("L", tensor, figure.slice));
    figure.grids.back().caption = extents.empty() ? "" : where + ")";
    if (const Origin& origin = value.origin(); origin.derivation && !isUnderscore(origin.derivation->second)) {
        addInputs(figure, *origin.derivation);
    } else if (origin.reasons.size() >= 2 && origin.reasons[0].name.find(' ') == std::string::npos) {
        // A partition's modes have names.
        figure.grids.back().rowAxis = origin.reasons[0].name;
        figure.grids.back().colAxis = origin.reasons[1].name;
    }
    if (const Periods& periods = figure.grids.back().periods; !periods.rows.empty() || !periods.cols.empty()) {
        figure.key.emplace_back("Lines separate nested modes; the outermost is thickest.");
    }
    if (const std::optional<Swizzling>& swizzling = tensor.layout.swizzling;
        swizzling && swizzling->swizzle.bits() > 0 && swizzling->onElements().base() != swizzling->swizzle.base()) {
        figure.warnings.push_back(
            {fmt::format("the picture shows where the elements are in memory: {} on byte addresses is {} on them",
                         toString(swizzling->swizzle), toString(swizzling->onElements())),
             "calling this layout in CuTe gives other offsets"});
    }
    noteDescriptor(figure, tensor);
    return figure;
}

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
    return figure;
}

Note indexNote(const Grid& grid) {
    return {"An index only names a coordinate",
            fmt::format("A TV layout yields index = {} + {}·{} for {}: it always counts column-major. An offset exists "
                        "only once a memory layout is applied to that coordinate, and any memory layout will do.",
                        grid.rowAxis, grid.extent.rows, grid.colAxis, grid.name)};
}

} // namespace warplens
