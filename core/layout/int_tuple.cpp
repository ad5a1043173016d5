#include "core/layout/int_tuple.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

namespace warplens {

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

} // namespace warplens
