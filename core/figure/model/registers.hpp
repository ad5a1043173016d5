#pragma once

// A thread's register file. Values fill it from the low bits of the first register (PTX ISA, "Matrix Fragments for
// mma").

#include "core/figure/model/figure.hpp"

#include <string>
#include <vector>

namespace warplens {

struct RegisterPlace {
    std::string name; ///< "a1", or "a0–a1" for a value that takes several.
    std::string bits; ///< "0–15".
    std::string half; ///< "low" or "high" for a value that is half of a register, else empty.
};

[[nodiscard]] RegisterPlace registerPlace(const Grid& grid, const ElementType& type, std::int64_t value);

/// Where a value starts, counted through all of a thread's registers.
[[nodiscard]] inline std::int64_t firstBitOf(const Grid& grid, const ElementType& type, std::int64_t value) {
    return value * std::max(type.bits, grid.registers.strideBits);
}

/// The first register of a value; the value itself where the grid's type is not known.
[[nodiscard]] inline std::int64_t registerOf(const Grid& grid, std::int64_t value) {
    return grid.type ? firstBitOf(grid, *grid.type, value) / grid.type->registerBits : value;
}

/// Short enough for a cell: "c3", "a1.lo", "a1[15:8]".
[[nodiscard]] std::string registerLabel(const Grid& grid, const ElementType& type, std::int64_t value);

/// True if there is a table of that thread's values.
[[nodiscard]] bool hasValuesOf(const Grid& grid, std::int32_t thread);
/// The columns of a table of a thread's values.
[[nodiscard]] std::vector<std::string> valueColumns(const Grid& grid);
/// One row of that table, for a grid of owners that has this owner.
[[nodiscard]] std::vector<std::string> valueRow(const Grid& grid, Owner owner);
/// "T0 holds 8 values of A in 4 registers".
[[nodiscard]] std::string valuesTitle(const Grid& grid, std::int32_t thread);

} // namespace warplens
