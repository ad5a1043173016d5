#include "core/views/banks/candidates.hpp"

#include "core/cute/layout/flat_layout.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace warplens {
namespace {

Layout line(std::int64_t extent, std::int64_t stride) {
    return {Integer::fixed(extent), Integer::fixed(stride)};
}

bool isContiguous(const Layout& mode) {
    const FlatLayout flat(mode);
    return flat.size() > 1 && flat(1) == 1;
}

} // namespace

Layout allStatic(const Layout& layout) {
    return layout.rearranged([](const IntTuple& tuple) {
        return tuple.map([](const Integer& leaf) { return Integer::fixed(leaf.value()); });
    });
}

std::vector<Candidate> strideCandidates(const Layout& given, std::int64_t step, std::int64_t perLine) {
    std::vector<Candidate> candidates{{given}};
    std::vector<Mode> modes = flatModes(given);
    std::erase_if(modes, [](const Mode& mode) { return mode.extent.value() == 1 || mode.stride.value() == 0; });
    std::ranges::sort(modes, {}, [](const Mode& mode) { return mode.stride.value(); });
    std::int64_t span = 1;
    for (std::size_t i = 0; i < modes.size(); ++i) {
        const std::int64_t old = modes[i].stride.value();
        const bool dividesRest = std::ranges::all_of(std::span(modes).subspan(i),
                                                     [&](const Mode& mode) { return mode.stride.value() % old == 0; });
        const std::int64_t tightest = (span + step - 1) / step * step;
        for (std::int64_t pitch = tightest; span > 1 && old >= span && dividesRest && pitch <= tightest + perLine;
             pitch += step) {
            const IntTuple strides = given.stride().map([&](const Integer& stride) {
                return stride.value() < old ? stride : Integer::fixed(checkedProduct(stride.value() / old, pitch));
            });
            if (pitch != old) {
                candidates.push_back({Layout(given.shape(), strides), fmt::format("stride {} → {}", old, pitch), i + 1,
                                      pitch > tightest});
            }
        }
        span += (modes[i].extent.value() - 1) * old;
    }
    return candidates;
}

std::vector<Swizzle> swizzlesFor(std::int64_t highest, std::int64_t narrowest, std::int64_t perLine) {
    const auto offsetBits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(highest)));
    const int lineBits = exactLog2(perLine);
    std::vector<Swizzle> swizzles;
    for (int bits = 1; bits <= lineBits; ++bits) {
        for (int base = lineBits - bits; base >= exactLog2(narrowest); --base) {
            for (int shift = bits; base + shift + bits <= offsetBits; ++shift) {
                swizzles.emplace_back(bits, base, shift);
            }
        }
    }
    return swizzles;
}

std::vector<Candidate> stripCandidates(const Layout& given, std::int64_t narrowest, std::int64_t perLine) {
    std::vector<Candidate> candidates;
    if (given.rank() < 2 || isContiguous(given[0]) == isContiguous(given[1])) {
        return candidates;
    }
    const std::size_t major = isContiguous(given[0]) ? 0 : 1;
    const std::int64_t length = size(given[major]).value();
    const std::int64_t lines = size(given[1 - major]).value();
    std::vector<Layout> modes = given.modes();
    for (std::int64_t stride = length * lines; Layout & stage : std::span(modes).subspan(2)) {
        stage = line(size(stage).value(), stride);
        stride *= size(stage).value();
    }
    const auto add = [&](std::int64_t width, std::string change, std::int64_t period) {
        modes[major] =
            width < length ? concatenate({line(width, 1), line(length / width, width * lines)}) : line(length, 1);
        modes[1 - major] = line(lines, width);
        candidates.push_back({concatenate(modes), std::move(change), 0, false, period});
    };
    add(length, fmt::format("stride {}", length), 0);
    for (std::int64_t width = perLine; width >= narrowest; width /= 2) {
        if (width < length && length % width == 0) {
            add(width, fmt::format("strips of {}", width), width * (lines & -lines));
        }
    }
    return candidates;
}

} // namespace warplens
