#include "core/views/layout/layout_figure.hpp"

#include "core/base/text.hpp"
#include "core/cute/analysis/descriptor.hpp"
#include "core/figure/model/links.hpp"
#include "core/views/layout/derivation_figure.hpp"
#include "core/views/layout/table_grid.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Slices are drawn side by side if there are at most so many.
constexpr std::int64_t maxSlices = 32;

/// "(_,_,1,0)".
std::string sliceText(std::span<const std::int64_t> slice, std::string_view comma = ",") {
    std::string text = fmt::format("(_{}_", comma);
    for (const std::int64_t at : slice) {
        text += fmt::format("{}{}", comma, at);
    }
    return text + ')';
}

/// The other slices follow the chosen one as its companions, and are drawn in their order around it.
void addSlices(Figure& figure, const Tensor& tensor, std::span<const std::int64_t> extents) {
    std::int64_t count = 1;
    for (const std::int64_t extent : extents) {
        count = std::min(maxSlices + 1, count * std::min(extent, maxSlices + 1));
    }
    if (count < 2 || count > maxSlices || !size(tensor.layout.layout).isKnown() ||
        !std::ranges::all_of(tensor.layout.layout.stride().leaves(), &Integer::isKnown)) {
        return;
    }
    for (std::int64_t number = 0; number < count; ++number) {
        std::vector<std::int64_t> slice;
        for (std::int64_t rest = number; const std::int64_t extent : extents) {
            slice.push_back(rest % extent);
            rest /= extent;
        }
        const std::string name = 'L' + sliceText(slice);
        const bool isChosen = slice == figure.slice;
        Grid& grid = isChosen ? figure.grids.front() : figure.grids.emplace_back(tableGrid(name, tensor, slice));
        grid.heading = 'L' + sliceText(slice, ", "); // In a proportional font, commas run into the underscores.
        grid.isOptional = true;
        grid.isCompanion = !isChosen;
        (isChosen ? figure.placement.positions.front() : figure.placement.positions.emplace_back()) = {0, number};
    }
    figure.mainGrid = 0;
}

/// The same cell before and after a swizzle is the same element.
class SwizzleLinks : public Links {
public:
    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& ref) const override {
        return {{1 - ref.grid, ref.cell}};
    }
};

/// True if each `chunk` cells of `along` are one aligned chunk of offsets, wherever they are in `other`.
bool isInChunks(const FlatLayout& along, const FlatLayout& other, std::int64_t chunk) {
    constexpr std::int64_t maxChecked = 4096;
    bool isWhole = along.size() % chunk == 0 && std::max(along.size(), other.size()) <= maxChecked;
    for (std::int64_t i = 0; isWhole && i < along.size(); ++i) {
        isWhole = along(i) == along(i - i % chunk) / chunk * chunk + i % chunk;
    }
    for (std::int64_t i = 0; isWhole && i < other.size(); ++i) {
        isWhole = other(i) % chunk == 0;
    }
    return isWhole;
}

void addUnswizzled(Figure& figure, const Swizzle& swizzle) {
    Grid& after = figure.grids.front();
    const OffsetTable& table = *after.offsets();
    const auto& [down, across, inner, outer] = table.components().front();
    if (const std::int64_t chunk = std::int64_t{1} << log2ChunkOf(swizzle);
        table.lowest() >= 0 && inner % chunk == 0 && outer % chunk == 0) {
        const Cell run =
            flipped(after, {isInChunks(down, across, chunk) ? chunk : 1, isInChunks(across, down, chunk) ? chunk : 1});
        after.run = {run.row, run.col};
    }
    Grid before = after;
    before.name = "Before";
    before.content = table.unswizzled();
    before.formulas = offsetFormulas(*before.offsets(), before.isTransposed);
    before.isCompanion = true;
    const std::string where = after.caption.empty() ? "" : ", " + after.caption;
    before.heading = "Before the swizzle" + where;
    after.heading = "L: after the swizzle" + where;
    figure.grids.push_back(std::move(before));
    figure.placement.positions = {{0, 1}, {0, 0}};
    figure.mainGrid = 0;
    figure.links = std::make_shared<const SwizzleLinks>();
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
    if (const std::int64_t blocks = blocksOf(value); blocks > 1) {
        return {blocks};
    }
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
    for (std::size_t i = 0; i < extents.size(); ++i) {
        if (figure.slice[i] < 0 || figure.slice[i] >= extents[i]) {
            throw InputError(fmt::format("mode {} has no slice {}", i + 2, figure.slice[i]),
                             fmt::format("its size is {}", extents[i]));
        }
    }
    figure.grids.push_back(tableGrid("L", tensor, figure.slice));
    figure.grids.back().caption = extents.empty() ? "" : "at " + sliceText(figure.slice);
    figure.placement.positions = {{0, 0}};
    figure.lineKey = "Lines part nested modes.";
    const Origin& origin = value.origin();
    const bool isDerived = origin.derivation && !isUnderscore(origin.derivation->second);
    if (const std::optional<Swizzle> swizzle = figure.grids.front().offsets()->swizzle(); swizzle && !isDerived) {
        addUnswizzled(figure, *swizzle);
    } else {
        addSlices(figure, tensor, extents);
    }
    if (isDerived) {
        addInputs(figure, *origin.derivation);
    } else if (origin.reasons.size() >= 2 && origin.reasons[0].name.find(' ') == std::string::npos) {
        // A partition's modes have names.
        for (Grid& grid : figure.grids) {
            grid.rowAxis = origin.reasons[0].name;
            grid.colAxis = origin.reasons[1].name;
        }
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

} // namespace warplens
