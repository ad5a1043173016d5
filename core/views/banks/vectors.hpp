#pragma once

#include "core/views/banks/cute_tables.hpp"

namespace warplens {

/// The widest vector that a copy could use on a layout with the same threads and values, whatever its atom.
struct WidestVector {
    std::int64_t values = 1;
    std::int64_t bits = 0;
    /// Says what prevents a vector that is twice as wide, or as wide as the atom needs. It is empty at 16 bytes, which
    /// is the most that a lane can move.
    std::string limit;
    std::optional<std::int64_t> stride; ///< The layout's stride that is to blame, if one is.
};

[[nodiscard]] WidestVector widestVector(const Traffic& traffic, const MemoryTile& tile);

/// Writes a size in bytes if it can, as in "16 bytes", and otherwise in bits, as in "4 bits".
[[nodiscard]] std::string sizeText(std::int64_t bits);

} // namespace warplens
