#include "core/cute/algebra/coalesce.hpp"

#include <algorithm>

namespace warplens {
namespace {

/// Returns true if it is known at compile time that `next` starts where `mode` ends.
bool runsInto(const Mode& mode, const Mode& next) {
    const Integer end = mode.extent * mode.stride;
    return next.extent.isStatic() && end.isStatic() && end == next.stride;
}

std::vector<Mode> fused(const std::vector<Mode>& modes) {
    std::vector<Mode> kept; // The modes are collected from right to left.
    for (std::size_t i = modes.size(); i-- > 0;) {
        const Mode& mode = modes[i];
        if (mode.extent.isStatic(1)) {
            continue;
        }
        if (!kept.empty() && runsInto(mode, kept.back())) {
            kept.back() = {mode.extent * kept.back().extent, mode.stride};
        } else {
            kept.push_back(mode);
        }
    }
    std::ranges::reverse(kept);
    return kept;
}

} // namespace

Layout coalesce(const Layout& layout) {
    return layoutOfModes(fused(flatModes(layout)));
}

Layout coalesce(const Layout& layout, const IntTuple& profile) {
    const Tiler parts = tilerOf(profile.map([](const Integer&) { return Integer::fixed(1); }));
    return byMode(layout, parts, [](const Layout& part, const Layout&) { return coalesce(part); });
}

std::vector<Mode> coalesceUnbounded(const Layout& layout) {
    std::vector<Mode> modes = flatModes(layout);
    if (modes.empty()) {
        return flatModes(unitLayout());
    }
    // An unbounded mode's extent is never used, so any other will do to keep it.
    if (modes.back().extent.isStatic(1)) {
        modes.back().extent = Integer::fixed(2);
    }
    return fused(modes);
}

Layout filterZeros(const Layout& layout) {
    const std::vector<Integer> strides = layout.stride().leaves();
    std::size_t next = 0;
    return {layout.shape().map(
                [&](const Integer& extent) { return strides[next++].isStaticZero() ? Integer::fixed(1) : extent; }),
            layout.stride()};
}

Layout filter(const Layout& layout) {
    return coalesce(filterZeros(layout));
}

} // namespace warplens
