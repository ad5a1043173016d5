#pragma once

#include "core/figure/drawing/scene.hpp"

#include <span>
#include <utility>
#include <vector>

namespace warplens {

/// The lines that part one grid into nested modes, or into warps, atoms and repeats.
struct Outlines {
    std::vector<Ruling> rulings;                           ///< Those that cross the whole grid, weakest first.
    std::vector<std::pair<Rgb, std::vector<Rect>>> pieces; ///< The rest.
};

/// Lines that would be too close together are left out.
[[nodiscard]] Outlines outlinesOf(const Scene& scene, std::size_t grid);

/// The average size of the blocks between borders of at least `weakest`, as drawn.
[[nodiscard]] Size blockSize(const Scene& scene, std::size_t grid, Border weakest);

/// The cuts between the cells from `first` to `end`.
[[nodiscard]] std::span<const Cut> cutsWithin(std::span<const Cut> cuts, std::int64_t first, std::int64_t end);

} // namespace warplens
