#pragma once

#include "core/views/banks/traffic.hpp"

namespace warplens {

/// True if each `width` values of a thread, taken in order, lie side by side from a multiple of `width`.
[[nodiscard]] bool keepsWhole(const Traffic& traffic, const Offsets& offsets, std::int64_t width);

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
