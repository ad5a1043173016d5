#pragma once

#include "core/cute/layout/layout.hpp"
#include "core/hardware/hardware.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace warplens {

inline constexpr std::int64_t maxGridCells = std::int64_t{4096} * 4096;
inline constexpr std::int64_t maxGridOwners = 2 * maxGridCells;

struct Cell {
    std::int64_t row = 0;
    std::int64_t col = 0;

    bool operator==(const Cell&) const = default;
};

struct Extent {
    std::int64_t rows = 0;
    std::int64_t cols = 0;

    [[nodiscard]] bool contains(Cell cell) const {
        return cell.row >= 0 && cell.row < rows && cell.col >= 0 && cell.col < cols;
    }
    /// Returns the column-major index of a cell, which is what a TV layout yields.
    [[nodiscard]] std::int64_t indexOf(Cell cell) const { return cell.row + cell.col * rows; }
    [[nodiscard]] Cell cellAt(std::int64_t index) const { return {index % rows, index / rows}; }
    bool operator==(const Extent&) const = default;
};

/// Throws InputError for a grid of more than maxGridCells.
void requireListable(Extent extent);

/// One value of one thread. The thread is numbered as in `threadIdx`.
struct Owner {
    std::int32_t thread = 0;
    std::int32_t value = 0;

    bool operator==(const Owner&) const = default;
};

/// Records which threads and values hold which cell of a tile, in both directions.
///
/// A TV layout maps (thread, value) to an index. Going backwards yields a list, since a cell may have any number of
/// owners. For (2,2):(0,1) over a 1×3 tile:
///
///     column    0            1            2
///     owners    T0V0 T1V0    T0V1 T1V1    none
class Ownership {
public:
    /// Builds the ownership from the rank-2 layout `tv`. `threadIds` gives the `threadIdx` of each of its threads.
    /// Throws InputError past the limits.
    Ownership(Extent extent, const Layout& tv, const Layout& threadIds,
              std::int32_t lanesPerWarp = nvidia.lanesPerWarp);
    /// Builds an ownership that follows no layout. `indices` has equally many indices for each of the ascending
    /// `threads`, one thread after the other.
    Ownership(Extent extent, std::vector<std::int32_t> threads, const std::vector<std::int64_t>& indices,
              std::int32_t lanesPerWarp = nvidia.lanesPerWarp);
    /// Builds an ownership for the threads from 0 on, each of which has any number of indices.
    Ownership(Extent extent, std::vector<std::vector<std::int64_t>> indices,
              std::int32_t lanesPerWarp = nvidia.lanesPerWarp);

    [[nodiscard]] Extent extent() const { return m_extent; }

    /// How many consecutive threads make a warp. It is a power of two: 32 on NVIDIA's GPUs, and 64 on many of AMD's.
    [[nodiscard]] std::int32_t lanesPerWarp() const { return 1 << m_log2Lanes; }
    [[nodiscard]] std::int32_t warpOf(std::int32_t thread) const { return thread >> m_log2Lanes; }
    [[nodiscard]] std::int32_t laneOf(std::int32_t thread) const { return thread & (lanesPerWarp() - 1); }

    /// Returns the owners of a cell, sorted by thread and then by value.
    [[nodiscard]] std::span<const Owner> ownersOf(Cell cell) const {
        const std::int64_t index = m_extent.indexOf(cell);
        return {m_owners.data() + m_starts[index], m_owners.data() + m_starts[index + 1]};
    }

    /// Returns the index of each of `thread`'s values, which may lie outside the tile. It is empty if there is no such
    /// thread.
    [[nodiscard]] std::vector<std::int64_t> indicesOf(std::int32_t thread) const;
    /// Returns the index of one value of a thread, which must exist.
    [[nodiscard]] std::int64_t indexOf(Owner owner) const;
    [[nodiscard]] std::optional<Cell> cellAt(std::int64_t index) const;

    /// Returns the `threadIdx` of each thread, in ascending order.
    [[nodiscard]] std::span<const std::int32_t> threads() const { return m_threads; }
    [[nodiscard]] std::int64_t valuesPerThread() const { return m_values; }
    [[nodiscard]] std::int64_t unownedCells() const { return m_unownedCells; }
    [[nodiscard]] std::int64_t minOwners() const { return m_minOwners; }
    [[nodiscard]] std::int64_t maxOwners() const { return m_maxOwners; }
    [[nodiscard]] std::int64_t valuesOutside() const {
        return std::ssize(m_threads) * valuesPerThread() - std::ssize(m_owners);
    }

private:
    template <class Visit>
    void forEachInside(const Visit& visit) const;
    void sortByCell();
    /// Returns the index of a value. `thread` is a position in m_threads, and not a `threadIdx`.
    [[nodiscard]] std::int64_t indexAt(std::int64_t thread, std::int64_t value) const {
        if (m_listed.empty()) {
            return m_threadIndices[thread] + m_valueIndices[value];
        }
        return value < std::ssize(m_listed[thread]) ? m_listed[thread][value] : -1;
    }

    Extent m_extent;
    int m_log2Lanes;
    std::vector<std::int32_t> m_threads;
    /// Each thread's part of an index. An index is the sum of this and the value's part.
    std::vector<std::int64_t> m_threadIndices;
    std::vector<std::int64_t> m_valueIndices;
    /// Each thread's indices, where they follow no layout and so are no such sums.
    std::vector<std::vector<std::int64_t>> m_listed;
    std::int64_t m_values = 0;
    std::vector<std::uint32_t> m_starts; ///< Where each cell's owners begin in m_owners.
    std::vector<Owner> m_owners;
    std::int64_t m_unownedCells = 0;
    std::int64_t m_minOwners = maxGridOwners;
    std::int64_t m_maxOwners = 0;
};

} // namespace warplens
