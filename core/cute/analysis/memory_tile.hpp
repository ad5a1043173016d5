#pragma once

#include "core/cute/algebra/tensor.hpp"
#include "core/cute/analysis/ownership.hpp"
#include "core/cute/layout/flat_layout.hpp"

#include <optional>
#include <vector>

namespace warplens {

/// Where the elements of a matrix lie in memory: a layout's first two modes, its swizzle and the elements' width.
/// Offsets are in elements, from a start at which the swizzle's pattern begins.
class MemoryTile {
public:
    static constexpr int usualLog2Reach = 28;

    /// Takes the first two modes as the matrix, and any further modes as stages. Throws InputError if the tensor has
    /// fewer than two modes, is meant for elements of another width, or reaches below its start or past 2^log2Reach
    /// elements.
    MemoryTile(const Tensor& tensor, int elementBits, int log2Reach = usualLog2Reach);
    [[nodiscard]] static MemoryTile dense(Extent extent, bool isRowMajor, int elementBits);

    /// Returns copies of this tile, as `tile_to_shape` lays them, that cover at least `extent`.
    [[nodiscard]] MemoryTile repeatedTo(Extent extent) const;

    [[nodiscard]] Extent extent() const { return {m_down.size(), m_across.size()}; }
    [[nodiscard]] int elementBits() const { return m_elementBits; }
    [[nodiscard]] const FlatLayout& down() const { return m_down; }
    [[nodiscard]] const FlatLayout& across() const { return m_across; }
    [[nodiscard]] const FlatLayout& stages() const { return m_stages; }
    /// Returns the swizzle that acts on element offsets, if there is one.
    [[nodiscard]] const std::optional<Swizzle>& swizzle() const { return m_swizzle; }

    [[nodiscard]] std::int64_t unswizzledOffsetOf(Cell cell) const { return m_down(cell.row) + m_across(cell.col); }
    [[nodiscard]] std::int64_t swizzled(std::int64_t offset) const { return m_swizzle ? (*m_swizzle)(offset) : offset; }
    [[nodiscard]] std::int64_t offsetOf(Cell cell) const { return swizzled(unswizzledOffsetOf(cell)); }
    /// Returns the memory that the first stage or all stages need, in bytes rounded up to whole kilobytes.
    [[nodiscard]] std::int64_t bytes(bool withAllStages = false) const;

    /// Returns a text that is equal for two tiles exactly if they lay out their first stage alike.
    [[nodiscard]] std::string description() const;

private:
    Layout m_layout;
    FlatLayout m_down;
    FlatLayout m_across;
    FlatLayout m_stages;
    std::optional<Swizzle> m_swizzle;
    int m_elementBits;
};

} // namespace warplens
