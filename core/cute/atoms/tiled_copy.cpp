#include "core/cute/atoms/tiled_copy.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/algebra/recast.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace warplens {
namespace {

Layout withFirstMode(const Layout& layout, const Layout& inner) {
    return composition(layout, Tiler::of(tilerOf(inner), underscore()));
}

/// Regroups a layout of the shape (tile, rest) as (thread, value, rest).
Layout shareOut(const TiledCopy& copy, Side side, const Layout& tiles) {
    const CopyLayouts& atom = copy.atom.layouts;
    const Layout byAtom = divide(copy.tv, tilerOf(sizeOfEach(atom.reference.shape())), Grouping::Zipped);
    const Layout onSide = withFirstMode(byAtom, composition(rightInverse(atom.reference), atom.of(side)));
    const Integer whole;
    const Layout tv = coalesce(onSide.rearranged(zip<Integer>), IntTuple::of(whole, IntTuple::of(whole, whole)));
    return slice(Tiler::of(underscores(2), underscore()), withFirstMode(tiles, tv));
}

/// Returns "ldmatrix.x4.trans" for a matrix instruction, else the atom's name.
std::string shortNameOf(const CopyAtom& atom) {
    if (!atom.instruction) {
        return "the copy atom";
    }
    const std::vector<std::string_view> parts = split(atom.instruction->ptx, ".");
    if (parts.empty() || (parts.front() != "ldmatrix" && parts.front() != "stmatrix")) {
        return atom.instruction->name;
    }
    std::string name(parts.front());
    for (const std::string_view kept : {"x1", "x2", "x4", "trans"}) {
        name += std::ranges::count(parts, kept) > 0 ? fmt::format(".{}", kept) : "";
    }
    return name;
}

void requireValuesFor(const CopyAtom& atom, const TiledMma& mma, Operand operand, std::int64_t given) {
    const std::int64_t needed = size(atom.layouts.reference.shape()[1]).value();
    if (given % needed == 0) {
        return;
    }
    const auto widened = [&](Axis axis) {
        return fmt::format("{} to {}", "MNK"[static_cast<std::size_t>(axis)],
                           checkedProduct(tileSize(mma, axis).value(), needed / std::gcd(needed, given)));
    };
    const bool prefersRows = operand != Operand::C;
    throw InputError(fmt::format("{} needs {}{} values; {} has {}", shortNameOf(atom),
                                 given > needed ? "a multiple of " : "", needed, toString(operand), given),
                     fmt::format("widen {} or {} in the TiledMMA's tile, or choose a narrower atom",
                                 widened(prefersRows ? rowAxis(operand) : columnAxis(operand)),
                                 widened(prefersRows ? columnAxis(operand) : rowAxis(operand))));
}

} // namespace

TiledCopy makeTiledCopy(CopyAtom atom, Layout tv, Tiler tiler) {
    if (tv.rank() != 2) {
        throw InputError(
            fmt::format("a TV layout has two modes, thread and value, but {} has {}", toString(tv), tv.rank()));
    }
    for (const std::size_t mode : {0, 1}) {
        const std::int64_t needed = size(atom.layouts.reference.shape()[mode]).value();
        const std::int64_t given = size(tv.shape()[mode]).value();
        if (given % needed != 0) {
            throw InputError(fmt::format("{} needs {} {}, but the tiling gives it {}",
                                         atom.instruction ? atom.instruction->name : "the copy atom", needed,
                                         mode == 0 ? "threads" : "values per thread", given),
                             mode == 0 ? "use a multiple of that number" : "widen the tile, or choose a narrower atom");
        }
    }
    return {std::move(atom), std::move(tv), std::move(tiler)};
}

TiledCopy tiledCopyOfBlocks(CopyAtom atom, const Layout& threads, const Layout& values) {
    const Layout owners = product(threads, tilerOf(values), Grouping::Raked);
    const Layout tv = composition(rightInverse(owners), Layout(IntTuple::of(size(threads), size(values))));
    return makeTiledCopy(std::move(atom), tv, tilerOf(sizeOfEach(owners.shape())));
}

TiledCopy tiledCopyFor(CopyAtom atom, const TiledMma& mma, Operand operand) {
    const Layout tv = cuteThreadValueLayout(mma, operand);
    requireValuesFor(atom, mma, operand, size(tv.shape()[1]).value());
    TiledCopy copy = makeTiledCopy(std::move(atom), tv, tilerOf(tileShape(mma, operand)));
    copy.purpose = std::make_shared<const CopyPurpose>(CopyPurpose{mma, operand});
    return copy;
}

TiledCopy smallestTiledCopy(CopyAtom atom, const TiledMma& mma) {
    const Layout tv = cuteThreadValueLayout(mma, Operand::C);
    const IntTuple tile = tileShape(mma, Operand::C);
    const Integer values = size(atom.layouts.source.shape()[1]);
    if (values.value() > size(tv.shape()[1]).value()) {
        // This call throws the error that says what is missing.
        return tiledCopyFor(std::move(atom), mma, Operand::C);
    }
    const Layout firstValues = composition(tv, Layout(IntTuple::of(size(tv.shape()[0]), values)));
    // The rows, and the columns, that those values touch.
    const auto touched = [&](std::int64_t perRow, std::int64_t perColumn) {
        return tilerOf(filter(
            composition(Layout(tile, IntTuple::of(Integer::fixed(perRow), Integer::fixed(perColumn))), firstValues)));
    };
    const Tiler tiler = Tiler::of(touched(1, 0), touched(0, 1));
    TiledCopy copy =
        makeTiledCopy(std::move(atom), composition(leftInverse(composition(Layout(tile), tiler)), firstValues), tiler);
    copy.purpose = std::make_shared<const CopyPurpose>(CopyPurpose{mma, Operand::C});
    return copy;
}

Layout threadsAndFragments(const TiledCopy& copy, Side side, const Layout& layout) {
    return shareOut(copy, side, divide(layout, copy.tiler, Grouping::Zipped));
}

Layout threadValueLayout(const TiledCopy& copy, Side side) {
    const Layout parts = shareOut(copy, side, Layout(IntTuple::of(shapeOf(copy.tiler), Integer::fixed(1))));
    return concatenate({parts[0], parts[1]});
}

Tensor partition(const ThreadCopy& thread, Side side, const Tensor& tensor) {
    const Layout& layout = tensor.layout.layout;
    return slice(tensor.with(threadsAndFragments(thread.copy, side, layout)),
                 Tiler::of(tilerOf(thread.thread), underscore(), underscores(layout.rank())));
}

Tensor retile(const TiledCopy& copy, const Tensor& fragment) {
    const Layout& layout = fragment.layout.layout;
    const Integer inFirstMode = size(layout.shape()[0]);
    // Where in the tile each further group of that many values lies.
    const Layout groups = upcast(composition(rightInverse(copy.tv), Layout(shapeOf(copy.tiler))),
                                 (size(copy.tv.shape()[0]) * inFirstMode).value());
    const Layout values = divide(product(Layout(inFirstMode), tilerOf(rightInverse(groups))),
                                 tilerOf(size(copy.atom.layouts.reference.shape()[1])), Grouping::Zipped);
    const Layout tiles =
        divide(layout, tilerOf(spliced(sizeOfEach(groups.shape()), 0, 0, {IntTuple(inFirstMode)})), Grouping::Zipped);
    return slice(fragment.with(withFirstMode(tiles, values)),
                 Tiler::of(underscore(), padded(tilerOf(Integer::fixed(0)), layout.rank(), underscore())));
}

std::string toString(const TiledCopy& copy) {
    return fmt::format("TiledCopy\n  Tiler_MN:       {}\n  TiledLayout_TV: {}\n{}", toString(copy.tiler),
                       toString(copy.tv), toString(copy.atom));
}

std::string toString(const ThreadCopy& thread) {
    return fmt::format("ThrCopy\n  ThrIdx: {}\n{}", toString(thread.thread), toString(thread.copy));
}

} // namespace warplens
