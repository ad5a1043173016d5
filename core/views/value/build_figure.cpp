#include "core/views/value/build_figure.hpp"

#include "core/base/text.hpp"
#include "core/cute/atoms/recognition.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/figure/model/selection.hpp"
#include "core/views/copy/copy_figure.hpp"
#include "core/views/copy/tensor_map_figure.hpp"
#include "core/views/layout/layout_figure.hpp"
#include "core/views/layout/thread_value_figure.hpp"
#include "core/views/mma/mma_figure.hpp"
#include "core/views/triton/triton_figure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

void warnOfGaps(Figure& figure) {
    bool hasMarks = false;
    for (const Grid& grid : listedGrids(figure)) {
        const Ownership* const ownership = grid.ownership();
        if (ownership == nullptr || grid.isFootprint) {
            continue;
        }
        if (grid.isOverrun()) {
            figure.warnings.push_back(
                {fmt::format("{} has {} outside its {}×{} tile", grid.name,
                             counted(ownership->valuesOutside(), "value"), grid.extent.rows, grid.extent.cols)});
        }
        if (ownership->unownedCells() > 0) {
            figure.warnings.push_back(
                {fmt::format("{} has {} with no owner", grid.name, counted(ownership->unownedCells(), "cell"))});
        }
        hasMarks = hasMarks || hasMiscountedCells(grid) || grid.isOverrun();
    }
    if (hasMarks) {
        figure.key.emplace_back("Orange marks too many or too few owners, and a tile that is overrun.");
    }
}

/// The swizzle on as many rows as it takes to repeat.
Value sampleOf(const Swizzle& swizzle) {
    const std::int64_t cols = std::int64_t{1} << (swizzle.base() + std::abs(swizzle.shift()));
    const Layout rowMajor(IntTuple::of(Integer::fixed(std::int64_t{1} << swizzle.bits()), Integer::fixed(cols)),
                          IntTuple::of(Integer::fixed(cols), Integer::fixed(1)));
    return ComposedLayout{rowMajor, Swizzling{swizzle}};
}

Figure ofThread(Figure figure, const Integer& thread) {
    if (thread.isKnown() && hasThread(figure, thread.value())) {
        figure.sliceThread = static_cast<std::int32_t>(thread.value());
    }
    return figure;
}

void requireApplicable(const FigureOptions& options, const Value& value) {
    if (!options.atom.empty() && (!hasPicture(value) || hasLayout(value) || isShape(value) ||
                                  value.get<Swizzle>() != nullptr || value.get<linear::TritonType>() != nullptr)) {
        throw InputError("an atom can be named only for an MMA or a copy, but this is " + kindOf(value));
    }
    const bool isSliced = std::ranges::any_of(options.slice, [](std::int64_t at) { return at != 0; });
    const bool hasSlices = hasLayout(value) || isShape(value) || (blocksOf(value) > 1 && options.slice.size() == 1);
    if (isSliced && (options.tile || !hasSlices)) {
        throw InputError(
            "a slice applies only to the offsets of a layout with more than two modes, or to the blocks of an MMA");
    }
    if (options.tile && value.get<ComposedLayout>() == nullptr) {
        throw InputError("a tile applies to a layout, but this is " + kindOf(value));
    }
}

/// A layout that a known atom has stands beside that operand, and is offered as it. It is
/// titled so once it is read over that tile.
void addOffers(Figure& figure, const Value& value, std::optional<Extent> tile, const Catalogue& catalogue) {
    const auto* const composed = value.get<ComposedLayout>();
    if (composed == nullptr || composed->swizzling || figure.grids.empty()) {
        return;
    }
    std::vector<std::string> roles;
    for (const auto& [atom, operand, rows, cols] : operandsWithLayout(composed->layout, catalogue)) {
        if (figure.packingRemark.empty() && (!tile || Extent{rows, cols} == *tile)) {
            figure.packingRemark = packingRemarkOf(catalogue.mma(atom));
        }
        if (!tile) {
            figure.offers.push_back({atom, toString(operand), {rows, cols}});
            if (figure.grids.size() == 1) {
                addOperandTile(figure, composed->layout, figure.offers.back(), operand);
            }
        } else if (tile->rows == rows && tile->cols == cols) {
            roles.push_back(fmt::format("{} of {}", toString(operand), atom));
        }
    }
    figure.title += roles.empty() ? "" : ", as " + join(roles, " and ");
}

Figure figureOf(const Value& value, const FigureOptions& options, const Catalogue& catalogue) {
    requireApplicable(options, value);
    if (options.tile) {
        return threadValueFigure(asLayout(value), *options.tile);
    }
    if (hasLayout(value) && asShape(value).rank() > 0) {
        return offsetsFigure(value, options.slice);
    }
    if (isShape(value)) {
        Figure figure = offsetsFigure(Layout(asShape(value)), options.slice);
        figure.title = "A shape, counted column-major";
        figure.subtitle = toString(value);
        return figure;
    }
    if (const auto* swizzle = value.get<Swizzle>()) {
        return offsetsFigure(sampleOf(*swizzle), {});
    }
    if (const auto* type = value.get<linear::TritonType>()) {
        return tritonFigure(*type, catalogue);
    }
    const std::int64_t block = options.slice.empty() ? 0 : options.slice.front();
    if (const auto* atom = value.get<MmaAtom>()) {
        return mmaFigure(*atom, options.atom, catalogue, block);
    }
    if (const auto* mma = value.get<TiledMma>()) {
        return mmaFigure(*mma, options.atom, catalogue, block);
    }
    if (const auto* slice = value.get<ThreadMma>()) {
        return ofThread(mmaFigure(slice->mma, options.atom, catalogue, block),
                        size(valueAt(slice->mma.threads, tilerOf(slice->coordinate))));
    }
    if (const TensorMap* const map = tensorMapOf(value)) {
        return tensorMapFigure(*map, value);
    }
    if (const auto* atom = value.get<CopyAtom>()) {
        return copyFigure(*atom);
    }
    if (const auto* copy = value.get<TiledCopy>()) {
        return copyFigure(*copy);
    }
    if (const auto* slice = value.get<ThreadCopy>()) {
        return ofThread(copyFigure(slice->copy), slice->thread);
    }
    return {.title = shortened(toString(value), 200), .subtitle = kindOf(value) + " has no picture"};
}

} // namespace

Figure buildFigure(const Evaluation& evaluation, const FigureOptions& options, const Catalogue& catalogue) {
    const auto build = [&] { return figureOf(evaluation.subject, options, catalogue); };
    Figure figure = evaluation.subjectSpan ? at(*evaluation.subjectSpan, build) : build();
    if (figure.reasons.empty()) {
        figure.reasons = evaluation.subject.origin().reasons;
    }
    addOffers(figure, evaluation.subject, options.tile, catalogue);
    warnOfGaps(figure);
    std::erase_if(figure.warnings, [&](const Diagnostic& warning) {
        return std::ranges::count(evaluation.warnings, warning.message, &Diagnostic::message) > 0;
    });
    figure.warnings.insert(figure.warnings.begin(), evaluation.warnings.begin(), evaluation.warnings.end());
    return figure;
}

std::vector<std::int64_t> parseSlice(std::string_view text) {
    std::vector<std::int64_t> slice;
    for (const std::string_view part : split(text, ",()")) {
        const std::optional<std::int64_t> number = parseNumber(part);
        if (!number) {
            throw InputError(fmt::format("'{}' is not a slice", shortened(text, 40)),
                             "give one number for each mode past the second, such as 1,0");
        }
        slice.push_back(*number);
    }
    return slice;
}

Extent parseTile(std::string_view text) {
    const std::vector<std::string_view> sides = split(text, "xX×, ");
    if (sides.size() == 2) {
        const Extent tile{parseNumber(sides[0]).value_or(0), parseNumber(sides[1]).value_or(0)};
        if (tile.rows > 0 && tile.cols > 0) {
            return tile;
        }
    }
    throw InputError(fmt::format("'{}' is not a tile", shortened(text, 40)), "write rows x columns, such as 16x8");
}

} // namespace warplens
