#include "core/cute/algebra/tiling.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// Gathers the first halves in one mode and the second halves, with the untiled modes, in another.
IntTuple unzipped(const IntTuple& logical, const Tiler& tiler) {
    if (tiler.isLeaf()) {
        if (logical.rank() != 2) {
            throw InputError(
                fmt::format("'_' leaves the mode {} in one piece, so it cannot be zipped", toString(logical)),
                "give that mode's size, or use the logical form");
        }
        return logical;
    }
    IntTuple::Modes firsts;
    IntTuple::Modes seconds;
    for (std::size_t mode = 0; mode < tiler.rank(); ++mode) {
        const IntTuple halves = unzipped(logical[mode], tiler[mode]);
        firsts.push_back(halves[0]);
        seconds.push_back(halves[1]);
    }
    seconds.insert(seconds.end(), logical.modes().begin() + std::ssize(tiler.modes()), logical.modes().end());
    return IntTuple::of(IntTuple(std::move(firsts)), IntTuple(std::move(seconds)));
}

IntTuple regrouped(const IntTuple& logical, const Tiler& tiler, Grouping grouping) {
    switch (grouping) {
    case Grouping::Logical:
        return logical;
    case Grouping::Blocked:
        return zip(logical);
    case Grouping::Raked:
        return zip(IntTuple::of(logical[1], logical[0]));
    default:
        break;
    }
    const IntTuple zipped = unzipped(logical, tiler);
    return slice(Tiler::of(underscores(grouping == Grouping::Flat ? zipped[0].rank() : 1),
                           underscores(grouping == Grouping::Zipped ? 1 : zipped[1].rank())),
                 zipped);
}

} // namespace

Layout regroup(const Layout& logical, const Tiler& tiler, Grouping grouping) {
    return logical.rearranged([&](const IntTuple& tuple) { return regrouped(tuple, tiler, grouping); });
}

Layout divide(const Layout& layout, const Tiler& tiler, Grouping grouping) {
    const auto split = [](const Layout& part, const Layout& tile) {
        return composition(part, concatenate({tile, complement(tile, coalesce(part).shape())}));
    };
    return regroup(byMode(layout, tiler, split), tiler, grouping);
}

std::pair<Layout, Tiler> productOperands(const Layout& block, const Tiler& tiler, Grouping grouping) {
    if (grouping != Grouping::Blocked && grouping != Grouping::Raked) {
        return {block, tiler};
    }
    if (!tiler.isLeaf() || !std::holds_alternative<Layout>(tiler.leaf())) {
        throw InputError("a blocked or raked product takes two layouts, and " + toString(tiler) + " is not a layout");
    }
    const Layout pattern = layoutOf(tiler.leaf());
    const std::size_t rank = std::max(block.rank(), pattern.rank());
    return {padded(block, rank), tilerOf(padded(pattern, rank))};
}

Layout product(const Layout& block, const Tiler& tiler, Grouping grouping) {
    const auto repeat = [](const Layout& part, const Layout& pattern) {
        return concatenate({part, composition(complement(part, size(part) * cosize(pattern)), pattern)});
    };
    const auto [first, second] = productOperands(block, tiler, grouping);
    return regroup(byMode(first, second, repeat), second, grouping);
}

IntTuple blocksInShape(const Layout& block, const IntTuple& shape) {
    requireExtents(shape);
    if (block.rank() > shape.rank()) {
        throw InputError(
            fmt::format("the block {} has more modes than the shape {}", toString(block), toString(shape)));
    }
    const IntTuple blockSizes = sizeOfEach(padded(block, shape.rank()).shape());
    const IntTuple sizes = sizeOfEach(shape);
    const bool isStatic = size(sizes).isStatic() && size(blockSizes).isStatic();
    for (std::size_t mode = 0; isStatic && mode < shape.rank(); ++mode) {
        if (size(sizes[mode]).value() % size(blockSizes[mode]).value() != 0) {
            throw InputError(
                fmt::format("the block does not divide the target shape: in mode {} its {} does not divide {}", mode,
                            size(blockSizes[mode]).value(), size(sizes[mode]).value()));
        }
    }
    return ceilDiv(sizes, blockSizes);
}

} // namespace warplens
