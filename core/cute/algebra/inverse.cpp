#include "core/cute/algebra/inverse.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

struct PlacedMode {
    Mode mode;
    Integer indexStride; ///< How far the index moves for one step along the mode.
};

/// Returns the coalesced modes that have static strides, the smallest stride first.
std::vector<PlacedMode> byStride(const std::vector<Mode>& modes) {
    std::vector<PlacedMode> placed;
    Integer indexStride = Integer::fixed(1);
    for (const Mode& mode : modes) {
        if (mode.stride.isStatic()) {
            placed.push_back({mode, indexStride});
        }
        indexStride = indexStride * mode.extent;
    }
    // Equal strides must end up in CuTe's order, which an exchange sort gives and a stable one does not.
    for (std::size_t i = 0; i < placed.size(); ++i) {
        for (std::size_t j = i + 1; j < placed.size(); ++j) {
            if (placed[j].mode.stride.value() < placed[i].mode.stride.value()) {
                std::swap(placed[i], placed[j]);
            }
        }
    }
    return placed;
}

} // namespace

Layout rightInverse(const Layout& layout) {
    std::vector<Mode> inverse;
    Integer reached = Integer::fixed(1);
    for (const auto& [mode, indexStride] : byStride(flatModes(coalesce(layout)))) {
        if (mode.stride == reached) {
            inverse.push_back({mode.extent, indexStride});
            reached = mode.extent * mode.stride;
        }
    }
    return coalesce(layoutOfModes(inverse));
}

Layout leftInverse(const Layout& layout) {
    const std::vector<Mode> modes = flatModes(coalesce(layout));
    const std::vector<PlacedMode> sorted = byStride(modes);
    if (sorted.size() != modes.size()) {
        throw InputError(fmt::format("the left inverse of {} needs static strides", toString(layout)),
                         "write _8 for a static 8");
    }
    std::vector<Mode> inverse;
    Integer below = Integer::fixed(1);
    Integer stepBelow = Integer::fixed(0);
    for (const auto& [mode, indexStride] : sorted) {
        if (mode.stride.isStatic(0)) {
            continue;
        }
        if (mode.stride.value() < 0 || mode.stride.value() % below.value() != 0) {
            throw InputError(fmt::format("{} has no left inverse: its stride {} is not a positive multiple of the next "
                                         "smaller one, {} (left inverse divisibility)",
                                         toString(layout), mode.stride.value(), below.value()));
        }
        inverse.push_back({mode.stride / below, stepBelow});
        below = mode.stride;
        stepBelow = indexStride;
    }
    inverse.push_back({sorted.back().mode.extent, stepBelow});
    return coalesce(layoutOfModes(inverse));
}

Layout maxCommonLayout(const Layout& first, const Layout& second) {
    const Layout places = rightInverse(second);
    const Mode run = flatModes(coalesce(composition(first, places))).front();
    return run.extent.isStatic() && run.stride.isStatic(1) ? composition(places, layoutOfModes({run})) : unitLayout();
}

} // namespace warplens
