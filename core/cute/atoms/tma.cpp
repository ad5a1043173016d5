#include "core/cute/atoms/tma.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace warplens {
namespace {

constexpr auto tmaOperations = std::to_array<TmaOperation>({
    {.name = "SM90_TMA_LOAD"},
    {.name = "SM90_TMA_LOAD_MULTICAST", .isMulticast = true},
    {.name = "SM90_TMA_STORE", .isStore = true},
    {.name = "SM90_TMA_REDUCE_ADD", .isStore = true},
    {.name = "SM100_TMA_2SM_LOAD", .ctas = 2},
    {.name = "SM100_TMA_2SM_LOAD_MULTICAST", .isMulticast = true, .ctas = 2},
});

/// One dimension of a tensor map. It runs through one or more leaves of the tensor's layout.
struct MapDimension {
    std::int64_t boxExtent = 1;
    std::vector<std::size_t> leaves;
};

/// Chooses the dimensions of the tensor map for a request.
class BoxPlanner {
public:
    explicit BoxPlanner(const TmaRequest& request)
        : m_request(request), m_given(flatModes(request.global.layout.layout)),
          m_leaves(flatModes(inInternalType(request.global.layout.layout))) {
        followSharedMemory();
        for (std::size_t leaf = 0; leaf < m_leaves.size(); ++leaf) {
            if (!isIdle(leaf) && dimensionOf(leaf) == m_dimensions.size()) {
                m_dimensions.push_back({1, {leaf}});
            }
        }
        // A tensor map has five dimensions at most, so the last takes in all further ones.
        while (m_dimensions.size() > 5) {
            m_dimensions[4].boxExtent *= m_dimensions[5].boxExtent;
            std::ranges::copy(m_dimensions[5].leaves, std::back_inserter(m_dimensions[4].leaves));
            m_dimensions.erase(m_dimensions.begin() + 5);
        }
    }

    [[nodiscard]] std::int64_t boxBits() const {
        std::int64_t bits = m_request.internalType.bits;
        for (const MapDimension& dimension : m_dimensions) {
            bits = checkedProduct(bits, dimension.boxExtent);
        }
        return bits;
    }

    [[nodiscard]] IntTuple coordinateStrides() const {
        std::size_t leaf = 0;
        return m_request.global.layout.layout.shape().map([&](const Integer&) { return coordinateStride(leaf++); });
    }

    [[nodiscard]] std::optional<TensorMap> map(const Integer& multicast) const {
        const auto isKnown = [](const Mode& mode) { return mode.extent.isKnown() && mode.stride.isKnown(); };
        const std::optional<Swizzling>& swizzling = m_request.shared.swizzling;
        const int swizzleBits = swizzling ? swizzling->swizzle.bits() : 0;
        if (!multicast.isKnown() || !std::ranges::all_of(m_leaves, isKnown) || m_request.internalType.bits < 8 ||
            (swizzleBits > 0 && swizzling && swizzling->swizzle.base() != 4) || swizzleBits > 3 ||
            commonStride(m_dimensions.front()).number() != 1) {
            return std::nullopt;
        }
        TensorMap map{.type = m_request.internalType, .swizzleBytes = swizzleBits > 0 ? 16 << swizzleBits : 0};
        for (const MapDimension& dimension : m_dimensions) {
            if (!map.dims.empty()) {
                map.strideBytes.push_back(checkedProduct(commonStride(dimension).number(), map.elementBytes()));
            }
            map.dims.push_back(extentOf(dimension));
            map.box.push_back(dimension.boxExtent);
        }
        // Each CTA of a multicast loads an equal part, cut from the outermost dimensions.
        std::int64_t parts = multicast.number();
        for (std::size_t dim = map.box.size(); dim-- > 0 && parts > 1;) {
            const std::int64_t cut = std::gcd(parts, map.box[dim]);
            if (cut != std::min(parts, map.box[dim])) {
                return std::nullopt;
            }
            map.box[dim] /= cut;
            parts /= cut;
        }
        map.elementStrides.assign(map.dims.size(), 1);
        map.coords.assign(map.dims.size(), 0);
        return map;
    }

private:
    [[nodiscard]] Layout inInternalType(const Layout& layout) const {
        const int bits = m_request.internalType.bits;
        return bits == m_request.type.bits ? layout : recast(ComposedLayout{layout}, m_request.type.bits, bits).layout;
    }

    /// Walks through the tile in the order of shared memory, for as long as each mode starts a new leaf of the tensor.
    void followSharedMemory() {
        const std::vector<Integer> units = identityLayout(m_request.global.layout.layout.shape()).stride().leaves();
        std::vector<std::size_t> leaves;
        std::vector<Mode> walk;
        for (const Mode& mode :
             flatModes(coalesce(composition(m_request.tile, rightInverse(m_request.shared.layout))))) {
            const auto unit = std::ranges::find(units, mode.stride);
            if (unit == units.end()) {
                break;
            }
            if (!mode.extent.isStatic()) {
                throw InputError("a TMA box must be static, but the tile crosses a mode whose extent is not");
            }
            leaves.push_back(static_cast<std::size_t>(unit - units.begin()));
            walk.push_back({mode.extent, m_given[leaves.back()].stride});
        }
        if (walk.empty()) {
            throw InputError("no TMA box fits: shared memory does not start along a mode of the tensor");
        }
        walk = flatModes(inInternalType(layoutOfModes(walk)));
        Integer nextStride;
        for (std::size_t i = 0; i < walk.size(); ++i) {
            const auto& [extent, stride] = walk[i];
            if (extent.isStatic(1) && (!m_dimensions.empty() || i + 1 < walk.size())) {
                continue;
            }
            // Modes that are contiguous at compile time share a dimension, up to the 256 elements of a box's side.
            if (m_dimensions.empty() || !stride.isStatic() || stride != nextStride ||
                checkedProduct(m_dimensions.back().boxExtent, extent.value()) > 256) {
                m_dimensions.emplace_back();
            }
            m_dimensions.back().boxExtent *= extent.value();
            m_dimensions.back().leaves.push_back(leaves[i]);
            nextStride = extent * stride;
        }
    }

    [[nodiscard]] bool isIdle(std::size_t leaf) const {
        return m_leaves[leaf].extent.isStatic(1) || m_leaves[leaf].stride.isStatic(0);
    }

    /// Returns the number of dimensions if none has this leaf.
    [[nodiscard]] std::size_t dimensionOf(std::size_t leaf) const {
        const auto hasLeaf = [&](const MapDimension& one) { return std::ranges::count(one.leaves, leaf) > 0; };
        return static_cast<std::size_t>(std::ranges::find_if(m_dimensions, hasLeaf) - m_dimensions.begin());
    }

    /// Returns the longest stride, in elements, by which all the leaves of a dimension can be reached.
    [[nodiscard]] Integer commonStride(const MapDimension& dimension) const {
        std::int64_t common = 0;
        for (const std::size_t leaf : dimension.leaves) {
            if (!m_leaves[leaf].stride.isKnown()) {
                return Integer::unknown();
            }
            common = std::gcd(common, m_leaves[leaf].stride.number());
        }
        return Integer::dynamic(common);
    }

    [[nodiscard]] std::int64_t extentOf(const MapDimension& dimension) const {
        const std::int64_t common = commonStride(dimension).number();
        if (common == 0) {
            return m_leaves[dimension.leaves.back()].extent.number();
        }
        std::int64_t extent = 1;
        for (const std::size_t leaf : dimension.leaves) {
            const Mode& mode = m_leaves[leaf];
            extent = checkedSum(extent, checkedProduct(mode.extent.number() - 1, mode.stride.number() / common));
        }
        return extent;
    }

    [[nodiscard]] Integer coordinateStride(std::size_t leaf) const {
        if (isIdle(leaf)) {
            return Integer::fixed(0);
        }
        const std::size_t dim = dimensionOf(leaf);
        const Integer internalBits = Integer::fixed(m_request.internalType.bits);
        Integer step = Integer::fixed(1);
        if (dim == 0) {
            const Integer bits = m_given[leaf].stride * Integer::fixed(m_request.type.bits);
            if (bits.isStatic() && bits.number() % internalBits.number() != 0) {
                return bits * Integer::fixed(1).withBasis(Basis().inside(0).withDenominator(internalBits.number()));
            }
            step = bits / internalBits;
        } else if (m_dimensions[dim].leaves.size() > 1) {
            const Integer bytes = commonStride(m_dimensions[dim]) * internalBits / Integer::fixed(8);
            step = ceilDiv(m_leaves[leaf].stride * internalBits / maximum(bytes, Integer::fixed(tmaChunkBytes)),
                           Integer::fixed(8));
        }
        return step.withBasis(Basis().inside(static_cast<std::int64_t>(dim)));
    }

    const TmaRequest& m_request;
    std::vector<Mode> m_given;
    std::vector<Mode> m_leaves; ///< The same leaves, in the internal type.
    std::vector<MapDimension> m_dimensions;
};

/// Repeats `run` until it has `count` elements. The result has one mode.
Layout repeatedTo(const Layout& run, const Integer& count) {
    const Layout block = concatenate({run});
    return product(block, tilerOf(Layout(blocksInShape(block, IntTuple::of(count)))), Grouping::Blocked);
}

const TmaPlan& planOf(const CopyAtom& atom) {
    if (!atom.tma) {
        throw InputError("expected a TMA atom, as make_tma_atom and make_tma_copy give");
    }
    return *atom.tma;
}

} // namespace

const TmaOperation* findTmaOperation(std::string_view name) {
    const auto* const found = std::ranges::find(tmaOperations, name, &TmaOperation::name);
    return found == tmaOperations.end() ? nullptr : found;
}

CopyAtom tmaAtom(const TmaRequest& request, const Integer& multicast) {
    if (size(request.shared.layout) != size(request.tile)) {
        throw InputError(fmt::format("the shared-memory layout has {} elements, but the CTA's tile has {}",
                                     toString(size(request.shared.layout)), toString(size(request.tile))),
                         "give one stage of the layout");
    }
    const BoxPlanner planner(request);
    const TmaOperation& operation = request.operation;
    const IntTuple shape = IntTuple::of(Integer::fixed(operation.ctas), Integer::fixed(planner.boxBits()));
    const Layout bits(shape, compactStridesFromRight(shape));
    CopyAtom atom =
        copyAtomFor({.name = std::string(operation.name),
                     .ptx = operation.name.ends_with("ADD") ? "cp.reduce.async.bulk.tensor" : "cp.async.bulk.tensor",
                     .inBits = {Layout(shape[0]), bits, bits, bits}},
                    request.type);
    atom.tma =
        std::make_shared<const TmaPlan>(TmaPlan{planner.coordinateStrides(), planner.map(multicast), request.shared});
    return atom;
}

TiledCopy tmaCopy(const TmaRequest& request, const Layout& ctas) {
    const Integer shares = cosize(ctas);
    CopyAtom atom = tmaAtom(request, shares);
    const Integer perBox = size(atom.layouts.reference[1]);
    if (perBox.value() % shares.value() != 0) {
        throw InputError(
            fmt::format("{} CTAs cannot share a box of {} elements equally", shares.value(), perBox.value()));
    }
    const Layout inOrder = rightInverse(request.shared.layout); // offset in shared memory → index of the tile
    const Layout threads = composition(inOrder, composition(Layout(shares, perBox / shares), ctas));
    const Layout values = repeatedTo(composition(inOrder, tilerOf(perBox)), size(request.tile));
    return makeTiledCopy(std::move(atom), concatenate({threads, values}), tilerOf(sizeOfEach(request.tile.shape())));
}

Tensor tmaTensor(const CopyAtom& atom, const IntTuple& shape) {
    const IntTuple& strides = planOf(atom).coordinateStrides;
    IntTuple::Modes origin;
    for (const Integer& stride : strides.leaves()) {
        if (!stride.basis().empty()) {
            origin.resize(std::max<std::size_t>(origin.size(), stride.basis().path().front() + 1), Integer());
        }
    }
    return {{.kind = Iterator::Kind::Coordinate, .position = IntTuple(std::move(origin))}, {Layout(shape, strides)}};
}

Tensor tmaPartition(const CopyAtom& atom, const Layout& shared, const Tensor& tensor, const Integer& share,
                    const Integer& shares) {
    static_cast<void>(planOf(atom));
    std::vector<Layout> modes = tensor.layout.layout.modes();
    if (size(modes.front()) != size(shared[0])) {
        throw InputError(fmt::format("mode 0 has {} elements in shared memory, but {} in global memory",
                                     toString(size(shared[0])), toString(size(modes.front()))),
                         "group the modes of one tile, as with group_modes<0,2>");
    }
    const Integer perBox = size(atom.layouts.source[1]);
    const Layout inOrder = repeatedTo(rightInverse(shared[0]), size(shared[0]));
    const Layout byBox = composition(modes.front(), divide(inOrder, tilerOf(Layout(perBox))));
    modes.front() = concatenate({coalesce(byBox[0]), coalesce(byBox[1])});

    Tensor part = tensor.with(concatenate(modes));
    const Tiler::Modes zeros(modes.size() - 1, tilerOf(Integer()));
    const Tiler first = Tiler::of(tilerOf(share * (perBox / shares)), tilerOf(Integer()));
    const IntTuple start = valueAt(part.layout.layout, spliced(Tiler(zeros), 0, 0, {first}));
    if (part.layout.swizzling && start != IntTuple(Integer())) {
        throw InputError("warplens follows a multicast only into a tensor whose swizzle is in its pointer");
    }
    part.iterator.position = sum(part.iterator.position, start);
    return part;
}

Integer multicastMask(const Layout& cluster, const Tiler& coord) {
    const Integer first = size(valueAt(cluster, coord));
    const Layout reached = slice(coord, cluster);
    if (!first.isKnown() || !size(reached).isKnown()) {
        return Integer::unknown();
    }
    constexpr std::int64_t maxCtas = 16;
    const FlatLayout ctas(reached);
    if (ctas.size() > maxCtas || checkedSum(first.value(), ctas.lowest()) < 0 ||
        checkedSum(first.value(), ctas.highest()) >= maxCtas) {
        throw InputError("a multicast mask has bits only for the CTAs 0 to 15");
    }
    std::int64_t mask = 0;
    for (const std::int64_t cta : ctas.offsets()) {
        mask |= std::int64_t{1} << (first.value() + cta);
    }
    return Integer::dynamic(mask);
}

} // namespace warplens
