#include "core/cute/analysis/tiling_checks.hpp"

#include "core/base/text.hpp"
#include "core/cute/layout/flat_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

std::optional<Diagnostic> checkBijection(const Layout& layout, const std::string& subject) {
    if (!size(layout).isKnown()) {
        return std::nullopt;
    }
    // In order of stride, each mode of a bijection starts where the ones before it end.
    std::vector<Mode> modes = flatModes(layout);
    std::erase_if(modes, [](const Mode& mode) { return mode.extent.number() == 1; });
    std::ranges::sort(modes, {}, [](const Mode& mode) { return mode.stride.number(); });
    std::int64_t covered = 1;
    for (const Mode& mode : modes) {
        const std::int64_t stride = mode.stride.value();
        if (stride != covered) {
            return Diagnostic{fmt::format(
                "{} {} is not a bijection: it {}", subject, toString(layout),
                stride > covered ? fmt::format("never reaches {}", covered)
                                 : fmt::format("reaches {}{}", stride, stride < 0 ? "" : " more than once"))};
        }
        covered *= mode.extent.value();
    }
    return std::nullopt;
}

std::vector<Diagnostic> checkTiling(const TiledMma& mma) {
    std::vector<Diagnostic> warnings;
    for (const Axis axis : mmaAxes) {
        const Tiler permutation = permutationAlong(mma, axis);
        const std::int64_t tile = periodAlong(mma, axis);
        if (permutation.isLeaf() && tile == tileSize(mma, axis).value()) {
            if (const auto warning =
                    checkBijection(layoutOf(permutation.leaf()), "along " + toString(axis) + ", the permutation")) {
                warnings.push_back(*warning);
            }
        }
        const std::int64_t covered = checkedProduct(mma.atom.layouts.shape[axis], atomsAlong(mma, axis));
        if (tile % covered != 0) {
            warnings.push_back({fmt::format("along {}, the tile of {} is {} the {} covered by {} of {}", toString(axis),
                                            tile, tile < covered ? "smaller than" : "not a multiple of", covered,
                                            counted(atomsAlong(mma, axis), "atom"), mma.atom.layouts.shape[axis]),
                                "the last atoms reach past the tile, or wrap onto other cells"});
        }
    }
    return warnings;
}

std::optional<std::string> describeGaps(const TiledMma& mma) {
    for (const Axis axis : mmaAxes) {
        if (const std::int64_t tile = tileSize(mma, axis).value(); periodAlong(mma, axis) != tile) {
            return fmt::format(
                "Along {}, tile_size is {}, but the permutation {} leaves gaps, which a partition fills up to {}",
                toString(axis), tile, toString(permutationAlong(mma, axis)), periodAlong(mma, axis));
        }
    }
    return std::nullopt;
}

std::optional<Diagnostic> checkLayoutOfC(const TiledMma& mma) {
    if (atomsAlong(mma, Axis::K) == 1 || describeGaps(mma) || !checkTiling(mma).empty()) {
        return std::nullopt;
    }
    const FlatLayout ids(mma.threads);
    const FlatLayout cutes(cuteThreadValueLayout(mma, Operand::C)[0]);
    const FlatLayout partitioned(partitionedThreadValueLayout(mma, Operand::C)[0]);
    constexpr std::int64_t maxThreads = 65536;
    for (std::int64_t thread = 0; thread < std::min(ids.size(), maxThreads); ++thread) {
        if (cutes.unbounded(ids(thread)) != partitioned(thread)) {
            return Diagnostic{
                fmt::format("CuTe's get_layoutC_TV() starts thread {} at index {}, but partition_C and the picture "
                            "start it at {}",
                            ids(thread), cutes.unbounded(ids(thread)), partitioned(thread)),
                "get_layoutC_TV() runs out of the tile when there are several atoms along K"};
        }
    }
    return std::nullopt;
}

} // namespace warplens
