#include "core/cute/atoms/tiled_mma.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::size_t threadMode(Axis axis) {
    return 1 + static_cast<std::size_t>(axis);
}

/// Applies `inner` to the thread mode of a (thread, value) layout.
Layout withThreads(const Layout& tv, const Tiler& inner) {
    return composition(tv, Tiler::of(inner, underscore()));
}

template <class Part>
Tiler onBothAxes(Operand operand, const Part& part) {
    return Tiler::of(part(rowAxis(operand)), part(columnAxis(operand)));
}

Tiler permutationsOf(const TiledMma& mma, Operand operand) {
    return onBothAxes(operand, [&](Axis axis) { return permutationAlong(mma, axis); });
}

/// Does what threadsAndFragments() does, for a layout that the permutations have already been applied to.
Layout shareOut(const TiledMma& mma, Operand operand, const Layout& permuted) {
    const MmaLayouts& atom = mma.atom.layouts;
    const Tiler extents = onBothAxes(operand, [&](Axis axis) { return tilerOf(Integer::fixed(atom.shape[axis])); });
    const Tiler atoms =
        onBothAxes(operand, [&](Axis axis) { return tilerOf(size(mma.threads.shape()[threadMode(axis)])); });
    return divide(withThreads(divide(permuted, extents, Grouping::Zipped), tilerOf(atom.tv[operand])),
                  Tiler::of(underscore(), atoms), Grouping::Zipped);
}

/// Returns the operand's tile with the permutations applied. CuTe cannot partition by a permutation whose modes
/// overlap, but applying it literally shows what is wrong with it.
Layout permutedTile(const TiledMma& mma, Operand operand) {
    const Layout tile(IntTuple::of(Integer::fixed(periodAlong(mma, rowAxis(operand))),
                                   Integer::fixed(periodAlong(mma, columnAxis(operand)))));
    try {
        return divide(tile, permutationsOf(mma, operand));
    } catch (const InputError&) {
        return composition(tile, permutationsOf(mma, operand));
    }
}

} // namespace

TiledMma makeTiledMma(MmaAtom atom, const Layout& atoms, const Tiler& permutation) {
    if (atoms.rank() > 3 || permutation.rank() > 3) {
        throw InputError(fmt::format("{} has more than the three modes M, N and K",
                                     atoms.rank() > 3 ? toString(atoms) : toString(permutation)));
    }
    Layout threads = product(atom.layouts.threadIds, tilerOf(padded(atoms, 3)), Grouping::Tiled);
    return {std::move(atom), std::move(threads), padded(permutation, 3, underscore())};
}

std::int64_t atomsAlong(const TiledMma& mma, Axis axis) {
    return size(mma.threads.shape()[threadMode(axis)]).value();
}

Tiler permutationAlong(const TiledMma& mma, Axis axis) {
    const Tiler& given = mma.permutation[static_cast<std::size_t>(axis)];
    return isUnderscore(given)
               ? tilerOf(Integer::fixed(checkedProduct(mma.atom.layouts.shape[axis], atomsAlong(mma, axis))))
               : given;
}

Integer tileSize(const TiledMma& mma, Axis axis) {
    return size(shapeOf(permutationAlong(mma, axis)));
}

IntTuple tileShape(const TiledMma& mma, Operand operand) {
    return IntTuple::of(tileSize(mma, rowAxis(operand)), tileSize(mma, columnAxis(operand)));
}

std::int64_t periodAlong(const TiledMma& mma, Axis axis) {
    const std::int64_t tile = tileSize(mma, axis).value();
    const Tiler permutation = permutationAlong(mma, axis);
    std::vector<Mode> modes = permutation.isLeaf() ? flatModes(layoutOf(permutation.leaf())) : std::vector<Mode>();
    std::erase_if(modes, [](const Mode& mode) { return mode.extent.number() == 1; });
    std::ranges::sort(modes, {}, [](const Mode& mode) { return mode.stride.number(); });
    std::int64_t period = 1;
    for (const auto& [extent, stride] : modes) {
        if (stride.value() < period || stride.value() % period != 0) {
            return tile; // No number of copies covers each element once.
        }
        period = checkedProduct(extent.value(), stride.value());
    }
    return std::max(tile, period);
}

Layout threadsAndFragments(const TiledMma& mma, Operand operand, const Layout& layout) {
    if (layout.rank() < 2) {
        throw InputError(
            fmt::format("{} needs two modes or more, but {} has one", toString(operand), toString(layout)));
    }
    return shareOut(mma, operand, divide(layout, permutationsOf(mma, operand)));
}

Layout cuteThreadValueLayout(const TiledMma& mma, Operand operand) {
    Layout tv = threadsAndFragments(mma, operand, Layout(tileShape(mma, operand)));
    if (operand != Operand::C) {
        // Atoms that differ only along the axis that this operand lacks hold the same elements.
        const Layout alongMN(IntTuple::of(size(mma.threads.shape()[1]), size(mma.threads.shape()[2])),
                             operand == Operand::A ? IntTuple::of(Integer::fixed(1), Integer::fixed(0))
                                                   : IntTuple::of(Integer::fixed(0), Integer::fixed(1)));
        tv = withThreads(tv, Tiler::of(underscore(), Tiler::of(tilerOf(alongMN), underscore())));
    }
    // A lane that no atom has is treated as the nearest lane that one has.
    const Layout wrapping(IntTuple::of(size(mma.threads), Integer::fixed(1)),
                          IntTuple::of(Integer::fixed(1), Integer::fixed(0)));
    return withThreads(
        tv, tilerOf(composition(wrapping, rightInverse(concatenate({mma.threads, complement(mma.threads)})))));
}

Layout partitionedThreadValueLayout(const TiledMma& mma, Operand operand) {
    const Layout parts = shareOut(mma, operand, permutedTile(mma, operand));
    std::vector<Layout> threads{parts[0][0]};
    for (const Axis axis : mmaAxes) {
        const bool isAbsent = axis != rowAxis(operand) && axis != columnAxis(operand);
        threads.push_back(isAbsent ? Layout(Integer::fixed(atomsAlong(mma, axis)), Integer::fixed(0))
                                   : parts[0][1][axis == rowAxis(operand) ? 0 : 1]);
    }
    return concatenate({concatenate(threads), parts[1]});
}

ThreadMma threadOf(const TiledMma& mma, const Integer& thread) {
    return {mma, flatCoordinateWithOffset(mma.threads, thread), thread};
}

Tensor partition(const ThreadMma& thread, Operand operand, const Tensor& tensor) {
    const Layout parts = threadsAndFragments(thread.mma, operand, tensor.layout.layout);
    const IntTuple& at = thread.coordinate;
    const IntTuple mine =
        IntTuple::of(at[0], IntTuple::of(at[threadMode(rowAxis(operand))], at[threadMode(columnAxis(operand))]));
    return slice(tensor.with(parts),
                 Tiler::of(tilerOf(mine), Tiler::of(underscore(), underscores(parts[1][1].rank()))));
}

IntTuple partitionShape(const TiledMma& mma, Operand operand, const IntTuple& shape) {
    return slice(Tiler::of(underscore(), underscores(shape.rank())),
                 threadsAndFragments(mma, operand, Layout(shape)).shape()[1]);
}

std::string toString(const TiledMma& mma) {
    return fmt::format("TiledMMA\n  ThrLayoutVMNK:  {}\n  PermutationMNK: {}\n{}", toString(mma.threads),
                       toString(mma.permutation), toString(mma.atom));
}

std::string toString(const ThreadMma& thread) {
    return fmt::format("ThrMMA\n  Thr VMNK: {}\n{}", toString(thread.coordinate), toString(thread.mma));
}

} // namespace warplens
