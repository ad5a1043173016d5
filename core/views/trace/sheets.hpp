#pragma once

// How arrays and threads are laid out as grids.

#include "core/figure/model/figure.hpp"
#include "core/kernel/replay/timeline.hpp"

namespace warplens::trace {

/// An array as a table, or the part of that which is drawn.
struct Sheet {
    std::size_t array = 0;
    std::int64_t elements = 0;
    std::int64_t pitch = 1; ///< Its last dimension, or the length at which a long vector is wrapped.
    Cell origin;
    Extent extent;

    /// Nothing for an element that is not drawn, or a cell past the end.
    [[nodiscard]] std::optional<Cell> cellOf(std::int64_t index) const;
    [[nodiscard]] std::optional<Element> elementAt(Cell cell) const;
};

/// Global and constant memory first. They are the same for all steps of the block.
[[nodiscard]] std::vector<Sheet> sheetsOf(const Timeline& timeline, bool showsWhole);

/// A sentence that names the arrays for which there was no room. Empty if all have a sheet.
[[nodiscard]] std::string omissionsOf(std::span<const Sheet> sheets, const Trace& trace);

/// True if some array would be cut down.
[[nodiscard]] bool hasLargeArrays(const Trace& trace);

/// With its name, axes and holes, but without owners.
[[nodiscard]] Grid gridOf(const Sheet& sheet, const Trace& trace);

/// The threads of a block or the blocks of a grid: x runs across, and a long row is wrapped.
struct ThreadGrid {
    explicit ThreadGrid(const Dim3& size);

    [[nodiscard]] Cell cellOf(std::int64_t number) const { return {number / extent.cols, number % extent.cols}; }
    [[nodiscard]] std::optional<std::int64_t> numberAt(Cell cell) const;
    /// Labelled with their coordinates, but without owners.
    [[nodiscard]] Grid grid(std::string name, const Wording& wording) const;

    Dim3 sides;
    Extent extent;
};

/// Each thread on its own cell.
[[nodiscard]] Grid threadsGrid(const Trace& trace);

/// Breaks the grids into the rows that let the cells be largest on a screen.
void packInRows(Figure& figure, double cellAspect);

} // namespace warplens::trace
