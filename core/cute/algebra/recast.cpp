#include "core/cute/algebra/recast.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

template <class Change>
Layout withEachMode(const Layout& layout, std::int64_t factor, const Change& change) {
    if (factor < 1) {
        throw InputError(fmt::format("cannot recast by the factor {}", factor));
    }
    std::vector<Mode> modes = flatModes(layout);
    for (Mode& mode : modes) {
        mode = change(mode, Integer::fixed(factor));
    }
    std::size_t extents = 0;
    std::size_t strides = 0;
    return {layout.shape().map([&](const Integer&) { return modes[extents++].extent; }),
            layout.stride().map([&](const Integer&) { return modes[strides++].stride; })};
}

bool isUnit(const Integer& stride) {
    return stride.isStatic() && std::abs(stride.number()) == 1;
}

Layout compactWithoutRepeats(const Layout& layout, const IntTuple& order) {
    return {layout.shape(), orderedStrides(filterZeros(layout).shape(), order)};
}

} // namespace

Layout upcast(const Layout& layout, std::int64_t factor) {
    return withEachMode(layout, factor, [&](const Mode& mode, const Integer& width) -> Mode {
        if (!mode.stride.isStatic() || mode.stride.isStaticZero()) {
            return {mode.extent, mode.stride / width};
        }
        const Integer step = absolute(mode.stride).withBasis({});
        if (step.value() % factor != 0 && factor % step.value() != 0) {
            throw InputError(
                fmt::format("cannot upcast {} by {}: its stride {} neither divides {} nor is a multiple of it "
                            "(upcast divisibility)",
                            toString(layout), factor, mode.stride.number(), factor));
        }
        return {ceilDiv(mode.extent, ceilDiv(width, step)), sign(mode.stride) * ceilDiv(absolute(mode.stride), width)};
    });
}

Layout downcast(const Layout& layout, std::int64_t factor) {
    if (factor != 1 && std::ranges::none_of(layout.stride().leaves(), isUnit)) {
        throw InputError(
            fmt::format("cannot downcast {}: it has no static stride of 1, along which the narrower elements could lie",
                        toString(layout)));
    }
    return withEachMode(layout, factor, [](const Mode& mode, const Integer& width) {
        return isUnit(mode.stride) ? Mode{mode.extent * width, mode.stride} : Mode{mode.extent, mode.stride * width};
    });
}

Layout layoutLike(const Layout& layout) {
    return compactWithoutRepeats(layout, layout.stride());
}

Layout fragmentLike(const Layout& layout) {
    if (layout.rank() < 2 || !size(layout).isStatic()) {
        return Layout(layout.shape());
    }
    const Layout rest = layout.rearranged([](const IntTuple& tuple) { return take(tuple, 1, tuple.rank()); });
    return product(compactWithoutRepeats(layout[0], Integer()),
                   tilerOf(Layout(rest.shape(), orderedStrides(rest.shape(), rest.stride()))), Grouping::Tiled);
}

} // namespace warplens
