#include "core/cute/layout/int_tuple.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace warplens {
namespace {

IntTuple mirrored(const IntTuple& tuple) {
    if (tuple.isLeaf()) {
        return tuple;
    }
    IntTuple::Modes modes;
    for (std::size_t mode = tuple.rank(); mode-- > 0;) {
        modes.push_back(mirrored(tuple[mode]));
    }
    return IntTuple(std::move(modes));
}

/// Returns the parts of `shape` that the leaves of `guide` stand for.
void collectParts(const IntTuple& shape, const IntTuple& guide, IntTuple::Modes& parts) {
    if (guide.isLeaf()) {
        parts.push_back(shape);
        return;
    }
    if (shape.isLeaf() || shape.rank() != guide.rank()) {
        throw InputError(fmt::format("the order {} does not fit the shape {}", toString(guide), toString(shape)),
                         "give one number per mode");
    }
    for (std::size_t mode = 0; mode < guide.rank(); ++mode) {
        collectParts(shape[mode], guide[mode], parts);
    }
}

} // namespace

void throwNoSuchMode(std::size_t index, std::size_t rank) {
    throw InputError(fmt::format("there is no mode {} in something of rank {}", index, rank),
                     "modes are counted from 0");
}

Integer size(const IntTuple& shape) {
    if (shape.isLeaf()) {
        return shape.leaf();
    }
    Integer product = Integer::fixed(1);
    for (const IntTuple& mode : shape.modes()) {
        product = product * size(mode);
    }
    return product;
}

IntTuple compactStrides(const IntTuple& shape, Integer first) {
    Integer next = first;
    Integer previousExtent = Integer::fixed(1);
    return shape.map([&](const Integer& extent) {
        next = next * std::exchange(previousExtent, extent);
        return extent.isStatic(1) ? Integer::fixed(0) : next;
    });
}

IntTuple compactStridesFromRight(const IntTuple& shape) {
    return mirrored(compactStrides(mirrored(shape)));
}

IntTuple orderedStrides(const IntTuple& shape, const IntTuple& order) {
    IntTuple::Modes parts;
    collectParts(shape, order, parts);
    std::vector<std::int64_t> ranks;
    for (const Integer& place : order.leaves()) {
        constexpr std::int64_t afterAllStatic = std::numeric_limits<std::int64_t>::max() / 2;
        ranks.push_back(place.isStatic() ? place.value() : afterAllStatic + std::ssize(ranks));
    }
    std::size_t next = 0;
    return order.map([&](const Integer&) {
        Integer first = Integer::fixed(1);
        for (std::size_t other = 0; other < parts.size(); ++other) {
            first = ranks[other] < ranks[next] ? first * size(parts[other]) : first;
        }
        return compactStrides(parts[next++], first);
    });
}

IntTuple sizeOfEach(const IntTuple& shape) {
    IntTuple::Modes sizes;
    for (const IntTuple& mode : shape.modes()) {
        sizes.emplace_back(size(mode));
    }
    return IntTuple(std::move(sizes));
}

IntTuple ceilDiv(const IntTuple& shape, const IntTuple& tile) {
    if (shape.isLeaf()) {
        return ceilDiv(shape.leaf(), size(tile));
    }
    if (tile.rank() > shape.rank() && !tile.isLeaf()) {
        throw InputError(fmt::format("{} has more modes than {}", toString(tile), toString(shape)));
    }
    IntTuple::Modes counts;
    Integer rest = size(tile);
    for (std::size_t mode = 0; mode < shape.rank(); ++mode) {
        if (tile.isLeaf()) {
            counts.push_back(ceilDiv(shape[mode], IntTuple(rest)));
            rest = ceilDiv(rest, size(shape[mode]));
        } else {
            counts.push_back(mode < tile.rank() ? ceilDiv(shape[mode], tile[mode]) : shape[mode]);
        }
    }
    return IntTuple(std::move(counts));
}

IntTuple coalesce(const IntTuple& shape) {
    IntTuple::Modes fused;
    for (const Integer& extent : shape.leaves()) {
        if (!fused.empty() && fused.back().leaf().isStatic() == extent.isStatic()) {
            fused.back() = fused.back().leaf() * extent;
        } else {
            fused.emplace_back(extent);
        }
    }
    return fused.size() == 1 ? fused.front() : IntTuple(std::move(fused));
}

} // namespace warplens
