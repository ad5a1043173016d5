#pragma once

#include "core/figure/drawing/scene.hpp"

#include <span>
#include <utility>
#include <vector>

namespace warplens {

/// The lines that part one grid into tiles or nested modes, or into warps, atoms and repeats.
struct Outlines {
    std::vector<Ruling> rulings;                           ///< Those that cross the whole grid, weakest first.
    std::vector<std::pair<Rgb, std::vector<Rect>>> pieces; ///< The rest.
};

/// Lines that would be too close together are left out.
[[nodiscard]] Outlines outlinesOf(const Scene& scene, std::size_t grid);

/// True if a grid has lines between its outermost modes, or between repeats of atoms.
[[nodiscard]] bool hasOutlines(const Figure& figure, const Arrangement& arrangement, std::size_t grid);

/// The cuts between the cells from `first` to `end`.
[[nodiscard]] std::span<const Cut> cutsWithin(std::span<const Cut> cuts, std::int64_t first, std::int64_t end);

} // namespace warplens
