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
    /// The lengths of its dimensions after the first, as it is drawn. It is empty for a vector that is only wrapped.
    std::vector<std::int64_t> innerShape;

    /// Nothing for an element that is not drawn, or a cell past the end.
    [[nodiscard]] std::optional<Cell> cellOf(std::int64_t index) const;
    [[nodiscard]] std::optional<Element> elementAt(Cell cell) const;
    /// The shape in which the whole array is drawn, such as "16x128".
    [[nodiscard]] std::string shapeText() const;
};

/// Reads the shape in which an array is to be drawn: all its lengths as in "16x128", or only the length of its rows.
/// Returns the lengths after the first. Throws InputError if the array does not have that shape.
[[nodiscard]] std::vector<std::int64_t> parseInnerShape(std::string_view text, const Array& array);

/// The sheet that has all of an array. A shape of `place` that does not fit the array is ignored.
[[nodiscard]] Sheet wholeSheetOf(const Timeline& timeline, std::size_t array, const TracePlace& place);

/// Cuts a sheet down to the smallest rectangle that has those elements.
void cutDown(Sheet& sheet, std::span<const std::int64_t> indices);

/// Global and constant memory first. `isDrawn` says which of the block's steps are drawn.
[[nodiscard]] std::vector<Sheet> sheetsOf(const Timeline& timeline, const TracePlace& place,
                                          std::span<const std::size_t> steps);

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
