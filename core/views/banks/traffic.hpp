#pragma once

// The bank analysis of a whole copy. It takes two plain tables: which cell each thread has, and where each cell lies in
// memory. `cute_tables.hpp` makes them from CuTe's objects, and any other kind of layout can fill them as well.

#include "core/cute/algebra/swizzle.hpp"
#include "core/cute/analysis/ownership.hpp"
#include "core/hardware/banks.hpp"

namespace warplens {

/// The part of a matrix that is analysed, starting at its first cell. In a Cell of the region, the columns of each
/// stage follow those of the stage before.
struct TileRegion {
    Extent extent;
    std::int64_t stages = 1;
    bool isTransposed = false; ///< True if the copy sees the matrix with its rows and columns exchanged.
};

/// Throws InputError for a region of more elements than any shared memory holds.
void requireWithinLimit(TileRegion region);
/// Throws InputError for a copy by more threads than a block has, or of too many values over all its threads.
void requireWithinLimit(std::int64_t threads, std::int64_t values);

/// A table of where each cell of a tile lies in memory, counted in elements from the start of bank 0.
class Offsets {
public:
    /// Takes the offset of every cell, in the order of Extent::indexOf. Throws InputError for a negative offset, or a
    /// table of the wrong size.
    Offsets(Extent extent, std::vector<std::int64_t> ofCell);
    /// A shorter form, for a tile in which a cell's offset is `swizzle(ofRow[row] + ofCol[col])`.
    Offsets(std::vector<std::int64_t> ofRow, std::vector<std::int64_t> ofCol, const std::optional<Swizzle>& swizzle);

    [[nodiscard]] Extent extent() const { return {std::ssize(m_ofRow), std::ssize(m_ofCol)}; }
    [[nodiscard]] std::int64_t unswizzled(Cell cell) const {
        const std::int64_t sum = m_ofRow[cell.row] + m_ofCol[cell.col];
        return m_ofCell.empty() ? sum : m_ofCell[sum];
    }
    [[nodiscard]] std::int64_t operator()(Cell cell) const {
        return m_swizzle ? (*m_swizzle)(unswizzled(cell)) : unswizzled(cell);
    }
    void setSwizzle(const std::optional<Swizzle>& swizzle) { m_swizzle = swizzle; }
    /// The highest offset of any cell, after the swizzle.
    [[nodiscard]] std::int64_t highest() const;
    /// True if two cells have the same offset.
    [[nodiscard]] bool overlap() const;

private:
    std::vector<std::int64_t> m_ofRow;
    std::vector<std::int64_t> m_ofCol;
    std::vector<std::int64_t> m_ofCell; ///< Unless it is empty, the sum of the two tables above is an index into it.
    std::optional<Swizzle> m_swizzle;
};

/// A table of the cell that each value of each thread stands for, in the order in which instructions read it.
struct CellTable {
    /// The row and the column of one cell. A negative row marks a value that lies outside the region.
    using Entry = std::pair<std::int32_t, std::int32_t>;

    TileRegion region;
    std::int64_t threads = 1;
    std::int64_t valuesPerTile = 1; ///< How many values a thread has before the copy moves on to its next tile.
    std::vector<Entry> cells;       ///< The entry of a value is at `value * threads + thread`.
};

/// The instructions with which some threads load or store their cells of a tile. Each instruction moves a few
/// consecutive values of every lane. The instructions of warp 0 are numbered first, then those of warp 1, and so on.
class Traffic {
public:
    /// Each thread moves its values in order, `kind.bytes` at a time. Throws InputError for hardware whose banks are
    /// not modelled, and for values that do not fill whole instructions.
    Traffic(const Ownership& owners, AccessKind kind, int elementBits, const Hardware& hardware);
    /// Each instruction moves `width` values of a lane. Throws InputError for hardware whose banks are not modelled.
    Traffic(CellTable table, AccessKind kind, int elementBits, std::int64_t width, const Hardware& hardware);

    [[nodiscard]] const Hardware& hardware() const { return m_hardware; }
    [[nodiscard]] TileRegion region() const { return m_table.region; }
    [[nodiscard]] bool isTransposed() const { return m_table.region.isTransposed; }
    [[nodiscard]] const AccessKind& kind() const { return m_kind; }
    [[nodiscard]] int elementBits() const { return m_elementBits; }
    [[nodiscard]] std::int64_t threads() const { return m_table.threads; }
    /// How many values each thread has in the whole region.
    [[nodiscard]] std::int64_t values() const { return m_values; }
    [[nodiscard]] std::int64_t valuesPerTile() const { return m_table.valuesPerTile; }
    /// The cell of one value of a thread, or nothing if that value lies outside the region.
    [[nodiscard]] std::optional<Cell> cellOf(std::int64_t thread, std::int64_t value) const {
        const auto [row, col] = m_table.cells[value * m_table.threads + thread];
        return row < 0 ? std::nullopt : std::optional(Cell{row, col});
    }
    /// True if some thread has a value outside the region.
    [[nodiscard]] bool overhangs() const;
    [[nodiscard]] Ownership ownership() const;

    /// How many values a lane moves with one instruction.
    [[nodiscard]] std::int64_t width() const { return m_width; }
    void setWidth(std::int64_t values);
    [[nodiscard]] std::size_t warps() const { return (threads() - 1) / m_hardware.lanesPerWarp + 1; }
    [[nodiscard]] std::size_t instructionsPerWarp() const { return m_values / m_width; }
    [[nodiscard]] std::size_t instructions() const { return warps() * instructionsPerWarp(); }

    /// The thread that is `lane` in an instruction, and the first of the values that it moves there.
    [[nodiscard]] Owner ownerOf(std::size_t instruction, int lane) const;
    /// The addresses of an instruction. `offsets` must cover the region.
    [[nodiscard]] WarpAccess accessOf(std::size_t instruction, const Offsets& offsets) const;

private:
    Hardware m_hardware;
    CellTable m_table;
    AccessKind m_kind;
    int m_elementBits;
    std::int64_t m_values;
    std::int64_t m_width;
};

/// Takes each thread's values as vectors of `width`, and finds the first that does not lie right after the one before
/// it. If the result is the first value of a vector, that vector is misaligned instead.
[[nodiscard]] std::optional<Owner> firstMisplaced(const Traffic& traffic, const Offsets& offsets, std::int64_t width);

/// True if each `width` values of a thread, taken in order, lie side by side and start at a multiple of `width`.
[[nodiscard]] inline bool keepsWhole(const Traffic& traffic, const Offsets& offsets, std::int64_t width) {
    return width == 1 || !firstMisplaced(traffic, offsets, width);
}

/// What all the instructions of a copy cost, in wavefronts or in sectors.
struct CostSummary {
    Cost total;
    Cost worst; ///< The cost of the instruction that is furthest above its ideal.
    std::size_t worstInstruction = 0;
    std::size_t excessive = 0; ///< How many instructions cost more than their ideal.
};

/// Adds up `cost`, which is costOf or sectorsOf, over all instructions. The sums mean nothing unless keepsWhole() holds
/// for the traffic's width. Throws InputError if `offsets` does not cover the region.
[[nodiscard]] CostSummary summarizeCosts(const Traffic& traffic, const Offsets& offsets,
                                         Cost (*cost)(const WarpAccess&));

} // namespace warplens
