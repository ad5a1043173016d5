#pragma once

#include "core/cute/atoms/tensor_map.hpp"
#include "core/figure/model/figure.hpp"

#include <algorithm>

namespace warplens {

/// The part of a tensor around a TMA box, in chunks of 16 bytes. It reaches as far again as the box on each side, or to
/// the tensor's edge. Of more than two dimensions it has the innermost and the next that the box extends along, and the
/// others stay where the box starts.
class BoxSurroundings {
public:
    explicit BoxSurroundings(const TensorMap& map);

    [[nodiscard]] Grid grid() const;

    /// Returns the box's cell that is loaded from a cell of the grid, if there is one.
    [[nodiscard]] std::optional<Cell> cellOfBox(Cell own) const;
    /// Returns where a cell of the box lies in the grid, unless that is outside the tensor or in another plane.
    [[nodiscard]] std::optional<Cell> placeOf(Cell ofBox) const;
    /// Returns the coordinate in the tensor of a cell's first element.
    [[nodiscard]] std::vector<std::int64_t> coordinateOf(Cell own) const;

private:
    /// One side of the grid, in rows or chunks of the tensor.
    struct Axis {
        std::int64_t size = 1;
        std::int64_t boxFirst = 0;
        std::int64_t boxSteps = 1;
        std::int64_t stride = 1;

        [[nodiscard]] std::int64_t span() const { return (boxSteps - 1) * stride + 1; }
        [[nodiscard]] std::int64_t first() const { return std::clamp<std::int64_t>(boxFirst - span(), 0, size - 1); }
        [[nodiscard]] std::int64_t end() const { return std::clamp(boxFirst + 2 * span(), first() + 1, size); }
        [[nodiscard]] std::optional<std::int64_t> stepAt(std::int64_t own) const;
    };

    [[nodiscard]] bool isInTensor(Cell own) const;

    TensorMap m_map;
    std::size_t m_rowDimension = 0; ///< It is 0 for a tensor of one dimension.
    Axis m_rows;
    Axis m_chunks;
};

} // namespace warplens
