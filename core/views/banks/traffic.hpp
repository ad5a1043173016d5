#pragma once

#include "core/cute/analysis/memory_tile.hpp"
#include "core/cute/atoms/tiled_copy.hpp"
#include "core/hardware/banks.hpp"

namespace warplens {

/// The part of a matrix that is looked at. In a Cell of it, each stage's columns follow those of the one before.
struct TileRegion {
    Extent extent;
    std::int64_t stages = 1;
    bool isTransposed = false; ///< A copy sees it with rows and columns exchanged.
};

/// Throws InputError for a window of more elements than shared memory holds.
void requireWithinLimit(TileRegion region);

/// The offsets of a window's cells, from tables.
class Offsets {
public:
    Offsets(const MemoryTile& tile, TileRegion region);

    [[nodiscard]] std::int64_t unswizzled(Cell cell) const { return m_ofRow[cell.row] + m_ofCol[cell.col]; }
    [[nodiscard]] std::int64_t operator()(Cell cell) const {
        return m_swizzle ? (*m_swizzle)(unswizzled(cell)) : unswizzled(cell);
    }
    void setSwizzle(const std::optional<Swizzle>& swizzle) { m_swizzle = swizzle; }
    /// After the swizzle.
    [[nodiscard]] std::int64_t highest() const;
    /// True if two cells have the same offset.
    [[nodiscard]] bool overlap() const;

private:
    std::vector<std::int64_t> m_ofRow;
    std::vector<std::int64_t> m_ofCol;
    std::optional<Swizzle> m_swizzle;
};

/// The rows and columns after which a copy repeats.
[[nodiscard]] Extent periodOf(const TiledCopy& copy, bool isTransposed = false);

/// The cells of a window that each thread of a copy has on one side, as `partition_S` or `partition_D` gives them,
/// and the instructions that move them. Instructions are counted through warp 0, then warp 1, and so on.
class Traffic {
public:
    /// Throws InputError past the limits.
    Traffic(const TiledCopy& copy, Side side, TileRegion region, AccessKind kind = {});

    [[nodiscard]] TileRegion region() const { return m_region; }
    [[nodiscard]] bool isTransposed() const { return m_region.isTransposed; }
    [[nodiscard]] const AccessKind& kind() const { return m_kind; }
    [[nodiscard]] int elementBits() const { return m_elementBits; }
    [[nodiscard]] std::int64_t threads() const { return m_threads; }
    [[nodiscard]] std::int64_t values() const { return std::ssize(m_cells) / m_threads; }
    [[nodiscard]] std::int64_t valuesPerTile() const { return m_valuesPerTile; }
    /// Nothing where a tile overhangs the window.
    [[nodiscard]] std::optional<Cell> cellOf(std::int64_t thread, std::int64_t value) const {
        const auto [row, col] = m_cells[value * m_threads + thread];
        return row < 0 ? std::nullopt : std::optional(Cell{row, col});
    }
    [[nodiscard]] bool overhangs() const;
    [[nodiscard]] Ownership ownership() const;

    /// The values that a lane moves with one instruction.
    [[nodiscard]] std::int64_t width() const { return m_width; }
    void setWidth(std::int64_t values);
    [[nodiscard]] std::size_t warps() const { return (m_threads + warpSize - 1) / warpSize; }
    [[nodiscard]] std::size_t instructionsPerWarp() const { return values() / m_width; }
    [[nodiscard]] std::size_t instructions() const { return warps() * instructionsPerWarp(); }

    /// The thread of `lane` in that instruction, and its first value.
    [[nodiscard]] Owner ownerOf(std::size_t instruction, int lane) const;
    [[nodiscard]] WarpAccess accessOf(std::size_t instruction, const Offsets& offsets) const;

private:
    TileRegion m_region;
    AccessKind m_kind;
    int m_elementBits;
    std::int64_t m_threads;
    std::int64_t m_width;
    std::int64_t m_valuesPerTile = 1;
    std::vector<std::pair<std::int32_t, std::int32_t>> m_cells; ///< Threads run fastest.
};

/// What all the instructions of a copy cost.
struct CostSummary {
    Cost total;
    Cost worst;
    std::size_t worstInstruction = 0;
    std::size_t excessive = 0; ///< The instructions that cost more than their ideal.
};

/// `cost` is costOf or sectorsOf.
[[nodiscard]] CostSummary summarizeCosts(const Traffic& traffic, const Offsets& offsets,
                                         Cost (*cost)(const WarpAccess&));

} // namespace warplens
