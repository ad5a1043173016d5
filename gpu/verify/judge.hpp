#pragma once

#include "core/figure/model/evidence.hpp"
#include "gpu/probes/wiring.hpp"

#include <functional>

namespace warplens {

// Comparing what was claimed with what was measured. Evidence starts out as a match.

/// Where a claim puts each slot of one operand.
struct SlotPlacement {
    Extent extent;
    /// Nowhere for a slot that should not be read. An SM70 instruction's further products continue the count.
    SlotLines cells;
    std::int32_t valuesPerThread = 0;                 ///< For an operand in registers.
    std::function<std::int64_t(std::int64_t)> byteOf; ///< For one in shared memory: from a slot to its address.

    void place(std::int64_t slot, std::int64_t index, std::int64_t product = 0);
};

using SlotPlacements = PerOperand<SlotPlacement>;

/// The lane of each of the atom's threads, for each product that one instruction of `lanes` threads computes. The first
/// is the atom itself; an SM70 atom is one of four. Throws InputError if copies of `threadIds` cannot fill the lanes.
[[nodiscard]] std::vector<std::vector<std::int32_t>> lanesOfProducts(const Layout& threadIds, std::int64_t lanes);

[[nodiscard]] SlotPlacement placementInRegisters(const MmaLayouts& layouts, Operand operand, std::int64_t lanes);
[[nodiscard]] SlotPlacements placementsInWarp(const MmaLayouts& layouts);

/// Law: the claim matches exactly when the meetings that it predicts are the measured ones. That is when, on each
/// axis, its coordinates and the measured lines pair off one to one.
///
/// On an axis where they do not, the lines take their names from `catalogued`, so that the differences are the cells
/// in which the claim departs from the PTX ISA's figures. The catalogue never decides the verdict.
void judgeWiring(const SlotPlacements& claimed, const SlotPlacements& catalogued, const Wiring& measured,
                 Evidence& evidence);

/// `indices` has the cell that each value turned out to be, at `threadIdx * values + value`.
void judgeOwners(const Ownership& claimed, const Table& indices, std::size_t grid, Evidence& evidence);

void addDifference(Evidence& evidence, Difference difference);

/// Sorts the differences, and keeps the first for each cell.
void sortDifferences(Evidence& evidence);

} // namespace warplens
