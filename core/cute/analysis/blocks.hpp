#pragma once

#include "core/cute/analysis/ownership.hpp"

#include <cstdint>
#include <vector>

namespace warplens {

/// Tells which instruction an owner takes part in. Atoms stand side by side, and each is repeated over a thread's
/// values.
struct AtomMap {
    /// The atom of each thread, indexed by `threadIdx`. It is empty if there is only one atom.
    std::vector<std::int32_t> ofThread;
    std::int32_t count = 1;
    std::int32_t values = 0; ///< How many values a thread has in one repeat, or 0 if there are no repeats.

    [[nodiscard]] std::int32_t atomOf(Owner owner) const { return ofThread.empty() ? 0 : ofThread[owner.thread]; }
    [[nodiscard]] std::int32_t repeatOf(Owner owner) const { return values > 0 ? owner.value / values : 0; }
    [[nodiscard]] std::int64_t instructionOf(Owner owner) const {
        return atomOf(owner) + std::int64_t{count} * repeatOf(owner);
    }
};

/// The kinds of border between two neighbouring cells, from the weakest to the strongest.
enum class Border : std::uint8_t { None, Warp, Atom, Repeat };

/// The line before a row or a column, where it is a border at least in part.
struct Cut {
    std::int64_t at = 0;
    Border strongest = Border::None;
    bool isUniform = true; ///< The border is of the same kind along the whole line.

    bool operator==(const Cut&) const = default;
};

/// The division of a grid of owners into warps, atoms and repeats. With these cuts, a drawing need not visit every
/// cell.
struct Blocks {
    AtomMap atoms;
    std::vector<Cut> rows;
    std::vector<Cut> cols;
};

/// Finds the borders in a grid of owners. If `atoms` is empty, it finds only those between warps.
[[nodiscard]] Blocks findBlocks(const Ownership& ownership, AtomMap atoms);

/// Returns the border between two cells, judged by the first owner of each.
[[nodiscard]] Border borderBetween(const Ownership& ownership, const AtomMap& atoms, Cell one, Cell other);

} // namespace warplens
