#include "core/kernel/run/sampling.hpp"

#include <numbers>
#include <numeric>

namespace warplens::trace {
namespace {

using GridPlace = std::array<std::int64_t, 3>;

/// The places at which index calculations tend to go wrong, the likeliest first. Some may lie outside the grid.
std::vector<GridPlace> landmarksOf(const Dim3& grid) {
    const auto [x, y, z] = grid.placeOf(grid.count() - 1);
    return {{0, 0, 0},
            {x, y, z},
            {1, 0, 0},
            {x / 2, y / 2, z / 2},
            {x, 0, 0},
            {0, y, 0},
            {0, 1, 0},
            {0, 0, z},
            {0, 0, 1},
            {x - 1, y, z},
            {x, y - 1, z},
            {x, y, z - 1},
            {x, y, 0},
            {x, 0, z},
            {0, y, z},
            {x / 2, 0, 0},
            {0, y / 2, 0},
            {x, y / 2, z},
            {x / 2, y, z},
            {0, 0, z / 2},
            {x, y, z / 2},
            {1, 1, 0},
            {x / 2 + 1, y / 2, z / 2},
            {x / 2, y / 2 + 1, z / 2}};
}

} // namespace

NumberSet sampleOf(const Dim3& grid, std::int64_t count) {
    const std::int64_t all = grid.count();
    if (count >= all) {
        return NumberSet({0, all});
    }
    NumberSet sample;
    for (const auto& [x, y, z] : landmarksOf(grid)) {
        if (sample.size() < count && std::min({x, y, z}) >= 0 && x < grid.sides[0] && y < grid.sides[1] &&
            z < grid.sides[2]) {
            sample.insert(x + grid.sides[0] * (y + grid.sides[1] * z));
        }
    }
    // Steps of the golden ratio spread evenly, and reach every place if they share no factor with the grid.
    auto step = static_cast<std::int64_t>(static_cast<double>(all) / std::numbers::phi);
    while (std::gcd(step, all) != 1) {
        ++step;
    }
    std::set<std::int64_t> spread;
    for (std::int64_t number = step % all; sample.size() + std::ssize(spread) < count; number = (number + step) % all) {
        if (!sample.contains(number)) {
            spread.insert(number);
        }
    }
    std::ranges::for_each(spread, [&](std::int64_t number) { sample.insert(number); });
    return sample;
}

std::int64_t Estimate::sampleSize() const {
    constexpr std::int64_t effortOfSample = std::int64_t{1} << 28;
    return std::min(std::clamp<std::int64_t>(effortOfSample / mean(), 4, 64), setup.gridOfClusters().count());
}

bool Estimate::isAffordable() const {
    constexpr std::int64_t maxEffort = std::int64_t{1} << 30;
    return mean() <= maxEffort / setup.gridOfClusters().count();
}

bool Estimate::overflowsLog() const {
    constexpr std::int64_t maxCounted = std::int64_t{1} << 30;
    return !Work{.warpAccesses = std::min(work.warpAccesses / clusters, maxCounted) * setup.gridOfClusters().count()}
                .fitsLog();
}

bool Estimate::isSurelyLarge() const {
    constexpr std::int64_t maxThreads = std::int64_t{1} << 22;
    constexpr std::int64_t maxSteps = std::int64_t{1} << 28;
    return setup.launch.grid.count() * setup.launch.block.count() > maxThreads || !work.fitsLog() ||
           work.steps > maxSteps;
}

} // namespace warplens::trace
