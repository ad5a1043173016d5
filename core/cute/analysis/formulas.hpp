#pragma once

// A layout as arithmetic that can be pasted into a kernel. For A of the 16×8×16 atom:
//
//     row = lane / 4 + 8 * (i / 2 % 2)
//     col = 2 * (lane % 4) + i % 2 + 8 * (i / 4)

#include "core/cute/analysis/offsets.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace warplens {

struct Formula {
    std::string name;
    std::string expression; ///< A C expression over the parameters and the names of earlier formulas.
    bool isResult = false;
    std::string meaning; ///< The axis that a result runs along, if it has a name.
};

struct Formulas {
    std::vector<std::string> parameters;
    std::string explanation; ///< What the parameters are, or why there are no steps.
    /// The formulas in the order of their evaluation. There are none if the layout has no closed form.
    std::vector<Formula> steps;
    bool needs64Bits = false;
};

/// Returns formulas for the cell of a thread's value `i`. `tv` and `threadIds` are as for Ownership. `row` and `col`
/// are the picture's, so for a grid that is drawn transposed they are the second coordinate and the first.
[[nodiscard]] Formulas ownerFormulas(Extent extent, const Layout& tv, const Layout& threadIds, bool isTransposed,
                                     std::int32_t lanes);

/// Returns the formula for the block of a value, in the terms of ownerFormulas().
[[nodiscard]] Formula blockFormula(const Layout& blockOf);

/// Returns the offset of a cell, with the swizzle as a shift and an exclusive or. A line has the one parameter `i`.
[[nodiscard]] Formulas offsetFormulas(const OffsetTable& table, bool isLine);

/// Returns a text such as "row = lane / 4".
[[nodiscard]] std::string toString(const Formula& formula);

/// Returns a function for host and device that computes the results for the grid called `grid`.
[[nodiscard]] std::string toCuda(const Formulas& formulas, std::string_view grid);

} // namespace warplens
