#include "core/linear/translation.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "core/linear/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace warplens::linear {
namespace {

Shape reversed(const Shape& numbers) {
    return {numbers.rbegin(), numbers.rend()};
}

/// Turns a row-major index into a column-major one. With the shape reversed, it goes back.
std::uint64_t transposedIndex(std::uint64_t index, const Shape& shape) {
    return indexOf(reversed(coordinateOf(index, shape)), reversed(shape));
}

bool areDisjoint(std::span<const std::uint64_t> bases) {
    std::uint64_t seen = 0;
    return std::ranges::all_of(bases,
                               [&](std::uint64_t basis) { return (std::exchange(seen, seen | basis) & basis) == 0; });
}

/// A mode of extent 2 for each stride, coalesced.
Layout modeOf(std::span<const std::uint64_t> strides) {
    std::vector<Mode> modes;
    for (const std::uint64_t stride : strides) {
        modes.push_back({Integer::fixed(2), Integer::fixed(static_cast<std::int64_t>(stride))});
    }
    return coalesce(layoutOfModes(modes));
}

/// A swizzle after which each of `offsets` has a single bit. It has no bits if they have that already.
std::optional<Swizzle> swizzleAmong(std::span<const std::uint64_t> offsets) {
    std::uint64_t changed = 0;
    int shift = 1;
    for (const std::uint64_t offset : offsets) {
        if (std::popcount(offset) > 1) {
            changed |= offset & -offset;
            shift = static_cast<int>(std::bit_width(offset)) - 1 - std::countr_zero(offset);
        }
    }
    if (std::popcount(changed) > shift) {
        return std::nullopt;
    }
    const Swizzle swizzle(std::popcount(changed), changed == 0 ? 0 : std::countr_zero(changed), shift);
    const auto isOneBit = [&](std::uint64_t offset) {
        return std::has_single_bit(static_cast<std::uint64_t>(swizzle(static_cast<std::int64_t>(offset))));
    };
    return std::ranges::all_of(offsets, isOneBit) ? std::optional(swizzle) : std::nullopt;
}

std::vector<std::uint64_t> requireBases(const Layout& layout) {
    if (std::optional<std::vector<std::uint64_t>> bases = basesOf(layout)) {
        return std::move(*bases);
    }
    throw InputError(toString(layout) + " is not linear over F2",
                     "its extents must be powers of two, and no two modes may share a bit of the offset");
}

Numbers coordinatesOf(std::span<const std::uint64_t> indices, const Shape& shape) {
    std::vector<Coordinate> coordinates;
    for (const std::uint64_t index : indices) {
        coordinates.push_back(coordinateOf(index, shape));
    }
    return listOf(coordinates);
}

} // namespace

std::optional<std::vector<std::uint64_t>> basesOf(const Layout& layout) {
    const FlatLayout flat(layout);
    if (!std::has_single_bit(static_cast<std::uint64_t>(flat.size())) || flat.lowest() < 0) {
        return std::nullopt;
    }
    std::vector<std::uint64_t> bases;
    for (std::int64_t index = 1; index < flat.size(); index *= 2) {
        bases.push_back(flat(index));
    }
    return areDisjoint(bases) ? std::optional(bases) : std::nullopt;
}

std::optional<Layout> threadValueLayoutOf(const LinearLayout& tensor) {
    if (!areDisjoint(tensor.bases())) {
        return std::nullopt;
    }
    std::vector<std::uint64_t> strides;
    for (const std::uint64_t basis : tensor.bases()) {
        strides.push_back(transposedIndex(basis, shapeOf(tensor)));
    }
    const std::size_t values = tensor.basesOf(registerInput).size();
    return concatenate({modeOf(std::span(strides).subspan(values)), modeOf(std::span(strides).first(values))});
}

std::optional<ComposedLayout> offsetLayoutOf(const TritonType& buffer) {
    const LinearLayout placement = buffer.placement();
    const std::optional<Swizzle> swizzle = swizzleAmong(placement.bases());
    if (!swizzle || !buffer.layout().basesOf(blockInput).empty()) {
        return std::nullopt;
    }
    const std::vector<Padding> padding = paddingOf(buffer.encoding());
    std::vector<Layout> modes;
    for (const Dimension& dimension : placement.inputs()) {
        std::vector<std::uint64_t> strides;
        for (const std::uint64_t offset : placement.basesOf(dimension.name)) {
            strides.push_back(padded((*swizzle)(static_cast<std::int64_t>(offset)), padding));
        }
        modes.insert(modes.begin(), modeOf(strides));
    }
    ComposedLayout composed{concatenate(modes)};
    if (swizzle->bits() > 0) {
        composed.swizzling = Swizzling{*swizzle};
    }
    return composed;
}

TritonType fromThreadValueLayout(const Layout& tv, const Shape& tile, std::int32_t lanes) {
    requireShape(tile, LinearLayout::maxBits);
    if (tv.rank() != 2 || size(tv[0]).value() < lanes) {
        throw InputError(fmt::format("{} is not a thread/value layout of whole warps", toString(tv)));
    }
    std::vector<std::uint64_t> bases = requireBases(tv);
    const std::uint64_t last = indexOf(coordinateOf(~std::uint64_t{0}, tile), tile);
    if (std::accumulate(bases.begin(), bases.end(), std::uint64_t{0}) != last) {
        throw InputError(fmt::format("{} does not cover a tile of {} exactly", toString(tv), shapeText(tile)));
    }
    for (std::uint64_t& basis : bases) {
        basis = transposedIndex(basis, reversed(tile));
    }
    const std::span threads = std::span(bases).first(log2Of(size(tv[0]).value()));
    Encoding encoding{Encoding::Kind::Linear};
    encoding.parameters.emplace(registerInput, coordinatesOf(std::span(bases).subspan(threads.size()), tile));
    encoding.parameters.emplace(laneInput, coordinatesOf(threads.first(log2Of(lanes)), tile));
    encoding.parameters.emplace(warpInput, coordinatesOf(threads.subspan(log2Of(lanes)), tile));
    encoding.parameters.emplace(blockInput, coordinatesOf({}, tile));
    return TritonType(std::move(encoding), tile);
}

TritonType fromOffsetLayout(const Tensor& tensor) {
    const std::optional<Swizzling> onBytes = swizzlingOf(tensor.iterator);
    const std::optional<Swizzling>& swizzling = onBytes ? onBytes : tensor.layout.swizzling;
    if (swizzling && (swizzling->offset.value != 0 || swizzling->offset.dynamicMask != 0 ||
                      tensor.iterator.position != IntTuple(Integer()))) {
        throw InputError("this slice starts in the middle of a swizzle's pattern", "give the whole tile");
    }
    const Layout& layout = tensor.layout.layout;
    static_cast<void>(requireBases(layout));
    Shape shape;
    std::vector<std::uint64_t> offsets;
    for (const Layout& mode : layout.modes()) {
        shape.push_back(size(mode).value());
        const std::vector<std::uint64_t> own = requireBases(mode);
        offsets.insert(offsets.begin(), own.begin(), own.end());
    }
    for (std::uint64_t& offset : offsets) {
        offset = swizzling ? swizzling->onElements()(static_cast<std::int64_t>(offset)) : offset;
    }
    const auto bits = static_cast<int>(offsets.size());
    const LinearLayout placement(dimensionsOf(shape), {{offsetInput, bits}}, offsets);
    if (std::ranges::any_of(offsets, [&](std::uint64_t offset) { return offset >> bits != 0; }) ||
        !placement.isInjective()) {
        throw InputError(toString(tensor.layout) +
                         " has gaps or overlaps, which a linear layout of shared memory cannot have");
    }
    Encoding encoding{Encoding::Kind::SharedLinear};
    encoding.parameters.emplace(offsetInput, coordinatesOf(inverse(placement).bases(), shape));
    return TritonType(std::move(encoding), shape);
}

} // namespace warplens::linear
