#include "core/cute/algebra/composition.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/layout/coordinates.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::string spelt(const Mode& mode) {
    return toString(mode.extent) + ":" + toString(mode.stride);
}

/// Walks through the modes of `outer`, taking `inner.extent` elements that lie `inner.stride` apart.
Layout composeMode(const Layout& outer, const Mode& inner) {
    if (inner.stride.isStatic(0)) {
        return layoutOfModes({inner});
    }
    if (!inner.stride.basis().empty()) {
        Layout part = outer;
        for (const std::uint8_t mode : inner.stride.basis().path()) {
            part = part[mode];
        }
        return composeMode(part, {inner.extent, inner.stride.withBasis({})});
    }
    const std::vector<Mode> modes = coalesceUnbounded(outer);
    const auto refuse = [&](const Mode& mode, const std::string& why) {
        throw InputError(
            fmt::format("cannot take {} from {}: its mode {} {}", spelt(inner), toString(outer), spelt(mode), why));
    };
    std::vector<Mode> taken;
    Integer wanted = inner.extent;
    Integer step = inner.stride;
    for (const Mode& mode : std::span(modes).first(modes.size() - 1)) {
        if (mode.extent.isStatic() && step.isStatic() && step.value() > mode.extent.value() &&
            step.value() % mode.extent.value() != 0) {
            refuse(mode,
                   fmt::format("has {} elements, which does not divide the remaining stride {} (stride divisibility)",
                               mode.extent.value(), step.value()));
        }
        const Integer available = ceilDiv(mode.extent, absolute(step));
        if (!available.isStatic(1) && !wanted.isStatic(1)) {
            const Integer extent = minimum(available, wanted);
            if (extent.isStatic() && wanted.value() % extent.value() != 0) {
                refuse(
                    mode,
                    fmt::format(
                        "supplies {} elements, which does not divide the {} that are still needed (shape divisibility)",
                        extent.value(), wanted.value()));
            }
            taken.push_back({extent, step * mode.stride});
            wanted = wanted / extent;
        }
        step = ceilDiv(absolute(step), mode.extent) * sign(step);
    }
    if (taken.empty() || !wanted.isStatic(1)) {
        taken.push_back({wanted, step * modes.back().stride});
    }
    return layoutOfModes(taken);
}

} // namespace

Layout composition(const Layout& outer, const Layout& inner) {
    if (inner.shape().isLeaf()) {
        return composeMode(outer, {inner.shape().leaf(), inner.stride().leaf()});
    }
    std::vector<Layout> modes = inner.modes();
    for (Layout& mode : modes) {
        mode = composition(outer, mode);
    }
    return concatenate(modes);
}

Layout composition(const Layout& outer, const Tiler& tiler) {
    if (isUnderscore(tiler)) {
        return outer;
    }
    if (tiler.isLeaf()) {
        const auto* const extent = std::get_if<Integer>(&tiler.leaf());
        return composition(outer, extent != nullptr ? Layout(*extent, Integer::fixed(1)) : layoutOf(tiler.leaf()));
    }
    requireModesFor(tiler, outer);
    std::vector<Layout> modes;
    for (const Tiler& part : tiler.modes()) {
        modes.push_back(composition(outer[modes.size()], part));
    }
    return concatenate(modes);
}

Layout complement(const Layout& layout, const IntTuple& target) {
    std::vector<Mode> modes = flatModes(filter(layout));
    if (modes.front().stride.isStatic(0)) {
        return Layout(coalesce(target));
    }
    if (modes.size() > 1 && !std::ranges::all_of(modes, [](const Mode& mode) { return mode.stride.isStatic(); })) {
        throw InputError(
            fmt::format("the complement of {} needs static strides, to put its modes in order", toString(layout)),
            "write _8 for a static 8");
    }
    std::ranges::sort(modes, {}, [](const Mode& mode) { return mode.stride.number(); });
    std::vector<Mode> gaps;
    Integer covered = Integer::fixed(1);
    for (const Mode& mode : modes) {
        const Integer gap = mode.stride / covered;
        if (gap.number() < 1 || !gap.basis().empty()) {
            throw InputError(fmt::format("{} has no complement: its mode {} starts inside the {} offsets that the "
                                         "modes with smaller strides already span",
                                         toString(layout), spelt(mode), covered.number()),
                             "the layout must be injective, with plain positive strides");
        }
        gaps.push_back({gap, covered});
        covered = mode.extent * mode.stride;
    }
    const IntTuple repeats = coalesce(ceilDiv(target, covered));
    return coalesce(concatenate({layoutOfModes(gaps), Layout(repeats, compactStrides(repeats, covered))}));
}

Layout complement(const Layout& layout) {
    return complement(layout, cosize(filter(layout)));
}

} // namespace warplens
