#pragma once

#include "core/views/banks/cute_tables.hpp"

namespace warplens {

/// The widest vector that a copy's threads and values could use on a layout, whatever its atom.
struct WidestVector {
    std::int64_t values = 1;
    std::int64_t bits = 0;
    std::string limit; ///< Why not twice that, or what its atom needs. Empty at 16 bytes, the most that a lane moves.
    std::optional<std::int64_t> stride; ///< The layout's stride that is to blame, if one is.
};

[[nodiscard]] WidestVector widestVector(const Traffic& traffic, const MemoryTile& tile);

/// "16 bytes", "4 bits".
[[nodiscard]] std::string sizeText(std::int64_t bits);

} // namespace warplens
