#pragma once

#include "core/cute/analysis/ownership.hpp"

#include <cstdint>
#include <vector>

namespace warplens {

/// Which instruction an owner takes part in. Atoms stand side by side, and each is repeated over a thread's values.
struct AtomMap {
    std::vector<std::int32_t> ofThread; ///< By `threadIdx`. Empty where there is one atom.
    std::int32_t count = 1;
    std::int32_t values = 0; ///< A thread's values in one repeat; 0 if there are no repeats.

    [[nodiscard]] std::int32_t atomOf(Owner owner) const { return ofThread.empty() ? 0 : ofThread[owner.thread]; }
    [[nodiscard]] std::int32_t repeatOf(Owner owner) const { return values > 0 ? owner.value / values : 0; }
    [[nodiscard]] std::int64_t instructionOf(Owner owner) const {
        return atomOf(owner) + std::int64_t{count} * repeatOf(owner);
    }
};

/// What two neighbouring cells differ in, weakest first.
enum class Border : std::uint8_t { None, Warp, Atom, Repeat };

/// The line before a row or a column, where it is a border at least in part.
struct Cut {
    std::int64_t at = 0;
    Border strongest = Border::None;
    bool isUniform = true; ///< The same border all along.

    bool operator==(const Cut&) const = default;
};

/// How a grid of owners falls into warps, atoms and repeats. Knowing the cuts, a drawing need not visit every cell.
struct Blocks {
    AtomMap atoms;
    std::vector<Cut> rows;
    std::vector<Cut> cols;
};

/// With an empty `atoms`, only warps are parted.
[[nodiscard]] Blocks findBlocks(const Ownership& ownership, AtomMap atoms);

/// Goes by each cell's first owner.
[[nodiscard]] Border borderBetween(const Ownership& ownership, const AtomMap& atoms, Cell one, Cell other);

} // namespace warplens
