#include "core/figure/build_figure.hpp"

#include "core/base/text.hpp"
#include "core/figure/mma_figure.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

Figure offsetsFigure(const Layout& layout) {
    const OffsetTable table(layout);
    Figure figure{.title = "Layout", .subtitle = toString(layout)};
    figure.grids.push_back({.name = "L",
                            .extent = table.extent(),
                            .content = table,
                            .rowAxis = layout.rank() == 1 ? "i" : "row",
                            .isTransposed = layout.rank() == 1});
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
    figure.grids.push_back({"TV", tile, Ownership(tile, layout, Layout(threads))});
    figure.notes.push_back(indexNote(figure.grids.front()));
    return figure;
}

void warnOfGaps(Figure& figure) {
    for (const Grid& grid : figure.grids) {
        const Ownership* const ownership = grid.ownership();
        if (ownership != nullptr && ownership->valuesOutside() > 0) {
            figure.warnings.push_back(
                {fmt::format("{} has {} outside its {}×{} tile", grid.name,
                             counted(ownership->valuesOutside(), "value"), grid.extent.rows, grid.extent.cols)});
        }
        if (ownership != nullptr && ownership->unownedCells() > 0) {
            figure.warnings.push_back(
                {fmt::format("{} has {} with no owner", grid.name, counted(ownership->unownedCells(), "cell"))});
        }
    }
}

Figure figureOf(const Value& value, const FigureOptions& options, const Catalogue& catalogue) {
    const auto* const layout = std::get_if<Layout>(&value);
    if (options.tile && layout == nullptr) {
        throw InputError("a tile applies to a layout, but this is " + kindOf(value));
    }
    if (const auto* atom = std::get_if<MmaAtom>(&value)) {
        return mmaFigure(*atom, options.atom, catalogue);
    }
    if (layout == nullptr) {
        throw InputError(kindOf(value) + " has no picture", "write a layout as shape:stride, such as (4,8):(8,1)");
    }
    return options.tile ? threadValueFigure(*layout, *options.tile) : offsetsFigure(*layout);
}

} // namespace

Figure buildFigure(const Evaluation& evaluation, const FigureOptions& options, const Catalogue& catalogue) {
    const auto build = [&] { return figureOf(evaluation.subject, options, catalogue); };
    Figure figure = evaluation.subjectSpan ? at(*evaluation.subjectSpan, build) : build();
    warnOfGaps(figure);
    figure.warnings.insert(figure.warnings.begin(), evaluation.warnings.begin(), evaluation.warnings.end());
    return figure;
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
