#include "core/figure/model/placement.hpp"

#include <algorithm>

namespace warplens {

std::optional<std::size_t> Placement::neighbourOf(std::size_t grid, Cell direction) const {
    Cell wanted{positions[grid].row + direction.row, positions[grid].col + direction.col};
    auto found = std::ranges::find(positions, wanted);
    // The row above or below may be shorter.
    while (found == positions.end() && !isTable && direction.row != 0 && wanted.col-- > 0) {
        found = std::ranges::find(positions, wanted);
    }
    return found != positions.end() ? std::optional<std::size_t>(found - positions.begin()) : std::nullopt;
}

std::vector<Cell> inRows(std::span<const std::int64_t> gridsPerRow) {
    std::vector<Cell> positions;
    for (std::int64_t row = 0; row < std::ssize(gridsPerRow); ++row) {
        for (std::int64_t col = 0; col < gridsPerRow[row]; ++col) {
            positions.push_back({row, col});
        }
    }
    return positions;
}

} // namespace warplens
