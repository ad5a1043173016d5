#pragma once

#include "core/figure/model/figure.hpp"

#include <string_view>
#include <vector>

namespace warplens {

/// A rectangle of cells in one grid, its last row and column included.
struct Region {
    std::size_t grid = 0;
    Cell first;
    Cell last;

    [[nodiscard]] bool contains(const CellRef& ref) const {
        return ref.grid == grid && ref.cell.row >= first.row && ref.cell.row <= last.row && ref.cell.col >= first.col &&
               ref.cell.col <= last.col;
    }
    bool operator==(const Region&) const = default;
};

/// The cell together with one of its owners: `preferred` if that is one, else the first.
[[nodiscard]] Selection selectCell(const Figure& figure, const CellRef& ref,
                                   std::optional<std::int32_t> preferred = {});

/// Throws InputError, naming the grids there are, if there is none of that name.
[[nodiscard]] std::size_t gridNamed(const Figure& figure, std::string_view name);

/// Reads "A:8,9", or "8,9" for a figure of one grid. Throws InputError if there is no such cell.
[[nodiscard]] CellRef parseCell(const Figure& figure, std::string_view text);

[[nodiscard]] bool hasThread(const Figure& figure, std::int64_t thread);
/// Throws InputError, naming the threads there are, unless hasThread().
void requireThread(const Figure& figure, std::int64_t thread);
/// -1 for a figure without threads.
[[nodiscard]] std::int32_t lastThread(const Figure& figure);
/// The lanes in a warp of the figure's threads. A figure without threads has NVIDIA's number.
[[nodiscard]] std::int32_t lanesPerWarp(const Figure& figure);

[[nodiscard]] bool hasThreadIn(const Figure& figure, const Focus& focus);
/// Throws InputError, naming the threads there are, if a focus has none of them.
void requireFocus(const Figure& figure, const Focus& focus);

/// As much of `selection` as still makes sense in `figure`.
[[nodiscard]] Selection carriedOver(const Selection& selection, const Figure& figure);

/// The cells that `thread` holds, in every grid.
[[nodiscard]] std::vector<CellRef> cellsOf(const Figure& figure, std::int32_t thread);

/// For a cell of C, the row of A and the column of B whose product it is; otherwise nothing.
[[nodiscard]] std::vector<Region> inputsOf(const Figure& figure, const CellRef& ref);

/// The cells that stand for the same element as `ref`: on the other side of a copy, or in a result and its inputs.
[[nodiscard]] std::vector<CellRef> cellsLinkedTo(const Figure& figure, const CellRef& ref);

/// True if the selection is about an element that passes from thread to thread, and not about one of those.
[[nodiscard]] bool followsElement(const Figure& figure, const Selection& selection);

/// True if the cell has not as many owners as its grid expects.
[[nodiscard]] bool isMiscounted(const Grid& grid, Cell cell);
[[nodiscard]] bool hasMiscountedCells(const Grid& grid);

} // namespace warplens
