#include "core/cute/layout/tiler.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

Tiler tilerOf(const IntTuple& tuple) {
    return tuple.map<TilerLeaf>([](const Integer& integer) { return TilerLeaf(integer); });
}

Tiler tilerOf(const Layout& layout) {
    return TilerLeaf(layout);
}

Tiler underscore() {
    return TilerLeaf(Underscore());
}

Tiler underscores(std::size_t count) {
    return count == 1 ? underscore() : Tiler(Tiler::Modes(count, underscore()));
}

bool isUnderscore(const Tiler& tiler) {
    return tiler.isLeaf() && std::holds_alternative<Underscore>(tiler.leaf());
}

bool hasUnderscore(const Tiler& tiler) {
    return tiler.isLeaf() ? isUnderscore(tiler) : std::ranges::any_of(tiler.modes(), hasUnderscore);
}

std::optional<IntTuple> intTupleOf(const Tiler& tiler) {
    if (!std::ranges::all_of(tiler.leaves(),
                             [](const TilerLeaf& leaf) { return std::holds_alternative<Integer>(leaf); })) {
        return std::nullopt;
    }
    return tiler.map<Integer>([](const TilerLeaf& leaf) { return std::get<Integer>(leaf); });
}

Layout layoutOf(const TilerLeaf& leaf) {
    if (const auto* extent = std::get_if<Integer>(&leaf)) {
        return Layout(*extent);
    }
    if (const auto* layout = std::get_if<Layout>(&leaf)) {
        return *layout;
    }
    throw InputError("'_' has no size");
}

IntTuple shapeOf(const Tiler& tiler) {
    return tiler.map<Integer>([](const TilerLeaf& leaf) { return layoutOf(leaf).shape(); });
}

void requireModesFor(const Tiler& tiler, const Layout& layout) {
    if (tiler.rank() > layout.rank()) {
        throw InputError(fmt::format("the tiler {} has {} modes, but {} has only {}", toString(tiler), tiler.rank(),
                                     toString(layout), layout.rank()));
    }
}

std::string toString(const TilerLeaf& leaf) {
    if (const auto* integer = std::get_if<Integer>(&leaf)) {
        return toString(*integer);
    }
    return std::holds_alternative<Layout>(leaf) ? toString(std::get<Layout>(leaf)) : "_";
}

} // namespace warplens
