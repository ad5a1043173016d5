#include "core/views/copy/box_surroundings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

namespace warplens {

std::optional<std::int64_t> BoxSurroundings::Axis::stepAt(std::int64_t own) const {
    const std::int64_t inBox = first() + own - boxFirst;
    return inBox >= 0 && inBox < span() && inBox % stride == 0 ? std::optional(inBox / stride) : std::nullopt;
}

BoxSurroundings::BoxSurroundings(const TensorMap& map) : m_map(map) {
    const std::int64_t perChunk = tmaChunkBytes / map.elementBytes();
    m_chunks = {(map.dims.front() + perChunk - 1) / perChunk, map.coords.front() / perChunk,
                map.box.front() / perChunk};
    for (std::size_t dim = 1; dim < map.dims.size() && m_rows.boxSteps == 1; ++dim) {
        const std::int64_t stride = map.elementStrides[dim];
        const std::int64_t steps = (map.box[dim] + stride - 1) / stride;
        if (dim == 1 || steps > 1) {
            m_rowDimension = dim;
            m_rows = {map.dims[dim], map.coords[dim], steps, stride};
        }
    }
}

std::optional<Cell> BoxSurroundings::cellOfBox(Cell own) const {
    const std::optional<std::int64_t> row = m_rows.stepAt(own.row);
    const std::optional<std::int64_t> chunk = m_chunks.stepAt(own.col);
    return row && chunk ? std::optional(Cell{*row, *chunk}) : std::nullopt;
}

std::optional<Cell> BoxSurroundings::placeOf(Cell ofBox) const {
    const Cell own{m_rows.boxFirst + ofBox.row * m_rows.stride - m_rows.first(),
                   m_chunks.boxFirst + ofBox.col - m_chunks.first()};
    return ofBox.row < m_rows.boxSteps && isInTensor(own) ? std::optional(own) : std::nullopt;
}

std::vector<std::int64_t> BoxSurroundings::coordinateOf(Cell own) const {
    std::vector<std::int64_t> coordinate = m_map.coords;
    coordinate[m_rowDimension] = m_rows.first() + own.row;
    coordinate.front() = (m_chunks.first() + own.col) * tmaChunkBytes / m_map.elementBytes();
    return coordinate;
}

bool BoxSurroundings::isInTensor(Cell own) const {
    return std::ranges::equal(coordinateOf(own), m_map.dims,
                              [](std::int64_t at, std::int64_t size) { return at >= 0 && at < size; });
}

Grid BoxSurroundings::grid() const {
    const Extent extent{m_rows.end() - m_rows.first(), m_chunks.end() - m_chunks.first()};
    const Layout cells(IntTuple::of(Integer::fixed(extent.rows), Integer::fixed(extent.cols)));
    Grid grid{.name = "Tensor", .extent = extent, .content = OffsetTable(Tensor{{}, {cells}}), .colAxis = "chunk"};
    grid.origin = {m_rows.first(), m_chunks.first()};
    grid.isCompanion = true;
    grid.isShaded = false;
    grid.labelling = Labelling{[](Cell) { return std::string(); }};
    // It is at most as tall as one plane of the box, and half as wide again.
    grid.cellScale = {std::min(1.0, 1.5 * static_cast<double>(m_chunks.boxSteps) / static_cast<double>(extent.cols)),
                      std::min(1.0, static_cast<double>(m_rows.boxSteps) / static_cast<double>(extent.rows))};
    grid.tiles = {.count = static_cast<std::int32_t>(m_chunks.boxSteps), .noun = "chunk of the row"};
    for (std::int64_t index = 0; index < extent.rows * extent.cols; ++index) {
        const Cell own = extent.cellAt(index);
        const std::optional<Cell> loaded = cellOfBox(own);
        grid.tiles.ofIndex.push_back(loaded && isInTensor(own) ? static_cast<std::int32_t>(loaded->col) : -1);
    }
    const auto addEdges = [](const Axis& axis, auto& lines) {
        for (const std::int64_t edge : {axis.boxFirst, axis.boxFirst + axis.span()}) {
            if (edge > axis.first() && edge < axis.end()) {
                lines.push_back({edge - axis.first(), Border::Warp});
            }
        }
    };
    addEdges(m_rows, grid.blocks.rows);
    addEdges(m_chunks, grid.blocks.cols);
    const bool isWhole = m_map.dims.size() <= 2 && m_rows.first() <= 0 && m_rows.end() >= m_rows.size &&
                         m_chunks.first() <= 0 && m_chunks.end() >= m_chunks.size;
    grid.caption = fmt::format("of {}{}", fmt::join(m_map.dims, "×"), isWhole ? "" : ", near the box");
    return grid;
}

} // namespace warplens
