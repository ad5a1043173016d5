#include "core/cute/layout/rearrange.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

namespace warplens {

void throwIncongruent(const Tiler& guide, const std::string& target) {
    throw InputError(fmt::format("{} does not fit the modes of {}", toString(guide), target),
                     "give one entry per mode");
}

Layout padded(const Layout& layout, std::size_t rank) {
    return {padded(layout.shape(), rank, unitLayout().shape()), padded(layout.stride(), rank, unitLayout().stride())};
}

Layout slice(const Tiler& coord, const Layout& layout) {
    return layout.rearranged([&](const IntTuple& tuple) { return slice(coord, tuple); });
}

Layout dice(const Tiler& coord, const Layout& layout) {
    return layout.rearranged([&](const IntTuple& tuple) { return dice(coord, tuple); });
}

} // namespace warplens
