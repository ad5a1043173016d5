#include "core/cute/layout/coordinates.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// Expands a basis element into a coordinate, so that `3@1` becomes (0,3).
IntTuple expanded(const IntTuple& value) {
    if (!value.isLeaf()) {
        return value;
    }
    IntTuple tuple = value.leaf().withBasis({});
    const auto path = value.leaf().basis().path();
    for (std::size_t level = path.size(); level-- > 0;) {
        IntTuple::Modes components(path[level], Integer::fixed(0));
        components.push_back(std::move(tuple));
        tuple = IntTuple(std::move(components));
    }
    return tuple;
}

/// Calls `visit(mode, part)` with the share of `index` that falls on each mode of the tuple `shape`.
template <class Visit>
void distribute(Integer index, const IntTuple& shape, const Visit& visit) {
    for (std::size_t mode = 0; mode < shape.rank(); ++mode) {
        const Integer extent = size(shape[mode]);
        visit(mode, mode + 1 == shape.rank() ? index : index % extent);
        index = index / extent;
    }
}

IntTuple basisStrides(const IntTuple& shape) {
    if (shape.isLeaf()) {
        return Integer::fixed(1);
    }
    IntTuple::Modes strides;
    for (const IntTuple& mode : shape.modes()) {
        const std::int64_t component = std::ssize(strides);
        strides.push_back(basisStrides(mode).map(
            [&](const Integer& unit) { return unit.withBasis(unit.basis().inside(component)); }));
    }
    return IntTuple(std::move(strides));
}

} // namespace

IntTuple sum(const IntTuple& left, const IntTuple& right) {
    if (left == IntTuple(Integer::fixed(0)) || right == IntTuple(Integer::fixed(0))) {
        return left == IntTuple(Integer::fixed(0)) ? right : left;
    }
    const IntTuple first = expanded(left);
    const IntTuple second = expanded(right);
    if (first.isLeaf() && second.isLeaf()) {
        return first.leaf() + second.leaf();
    }
    if (first.isLeaf() || second.isLeaf()) {
        throw InputError(fmt::format("cannot add {} and {}: one is a number and the other a coordinate", toString(left),
                                     toString(right)));
    }
    IntTuple::Modes components;
    for (std::size_t i = 0; i < std::max(first.rank(), second.rank()); ++i) {
        components.push_back(
            sum(i < first.rank() ? first[i] : Integer::fixed(0), i < second.rank() ? second[i] : Integer::fixed(0)));
    }
    return IntTuple(std::move(components));
}

IntTuple valueAt(const Layout& layout, const Tiler& coord) {
    IntTuple total = Integer::fixed(0);
    if (!coord.isLeaf()) {
        if (layout.shape().isLeaf() || coord.rank() != layout.rank()) {
            throwIncongruent(coord, toString(layout.shape()));
        }
        for (std::size_t mode = 0; mode < coord.rank(); ++mode) {
            total = sum(total, valueAt(layout[mode], coord[mode]));
        }
        return total;
    }
    if (std::holds_alternative<Layout>(coord.leaf())) {
        throw InputError("a coordinate cannot hold the layout " + toString(coord));
    }
    const Integer index = isUnderscore(coord) ? Integer::fixed(0) : std::get<Integer>(coord.leaf());
    if (layout.shape().isLeaf()) {
        return index * layout.stride().leaf();
    }
    distribute(index, layout.shape(), [&](std::size_t mode, const Integer& part) {
        total = sum(total, valueAt(layout[mode], tilerOf(part)));
    });
    return total;
}

IntTuple coordinateOf(const IntTuple& index, const IntTuple& shape) {
    if (!index.isLeaf() && (shape.isLeaf() || index.rank() != shape.rank())) {
        throwIncongruent(tilerOf(index), toString(shape));
    }
    if (shape.isLeaf()) {
        return index;
    }
    IntTuple::Modes modes;
    if (index.isLeaf()) {
        distribute(index.leaf(), shape,
                   [&](std::size_t mode, const Integer& part) { modes.push_back(coordinateOf(part, shape[mode])); });
    }
    for (std::size_t mode = modes.size(); mode < shape.rank(); ++mode) {
        modes.push_back(coordinateOf(index[mode], shape[mode]));
    }
    return IntTuple(std::move(modes));
}

IntTuple coordinateWithOffset(const Layout& layout, const Integer& offset) {
    const std::vector<Integer> strides = layout.stride().leaves();
    std::size_t next = 0;
    return layout.shape().map([&](const Integer& extent) {
        const Integer& stride = strides[next++];
        return extent.isStatic(1) ? Integer::fixed(0) : offset / stride % extent;
    });
}

IntTuple flatCoordinateWithOffset(const Layout& layout, const Integer& offset) {
    IntTuple::Modes numbers;
    for (const Layout& mode : layout.modes()) {
        numbers.push_back(valueAt(Layout(mode.shape()), tilerOf(coordinateWithOffset(mode, offset))));
    }
    return numbers.size() == 1 ? numbers.front() : IntTuple(std::move(numbers));
}

Layout identityLayout(const IntTuple& shape) {
    return {shape, basisStrides(shape)};
}

IntTuple coshape(const Layout& layout) {
    IntTuple farthest = Integer::fixed(0);
    for (const Mode& mode : flatModes(layout)) {
        farthest = sum(farthest, (mode.extent - Integer::fixed(1)) * absolute(mode.stride));
    }
    return expanded(farthest).map([](const Integer& last) { return last + Integer::fixed(1); });
}

Integer cosize(const Layout& layout) {
    return size(coshape(layout));
}

} // namespace warplens
