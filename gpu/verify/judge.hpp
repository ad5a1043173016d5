#pragma once

#include "core/figure/model/evidence.hpp"
#include "gpu/probes/wiring.hpp"

#include <functional>

namespace warplens {

// Compares what was claimed with what was measured. The Evidence starts out as a match, and gathers the differences.

/// Where a claim puts each slot of one operand.
struct SlotPlacement {
    Extent extent;
    /// The row and column of each slot, or `nowhere` for a slot that should not be read. An SM70 instruction computes
    /// several products, and the numbers of the later ones continue where the first one's end.
    SlotLines cells;
    std::int32_t valuesPerThread = 0; ///< How many values a thread has, if the operand is in registers.
    /// Gives the address of a slot, if the operand is in shared memory.
    std::function<std::int64_t(std::int64_t)> byteOf;

    void place(std::int64_t slot, std::int64_t index, std::int64_t product = 0);
};

using SlotPlacements = PerOperand<SlotPlacement>;

/// For each product that one instruction of `lanes` threads computes, the lane of each of the atom's threads. The first
/// product is the atom itself, and an SM70 instruction has three more. Throws InputError if copies of `threadIds`
/// cannot fill the lanes.
[[nodiscard]] std::vector<std::vector<std::int32_t>> lanesOfProducts(const Layout& threadIds, std::int64_t lanes);

[[nodiscard]] SlotPlacement placementInRegisters(const MmaLayouts& layouts, Operand operand, std::int64_t lanes);
[[nodiscard]] SlotPlacements placementsInWarp(const MmaLayouts& layouts);

/// Law: the claim matches exactly when the terms of the product that it predicts are the measured ones. That is the
/// case when, on each axis, its coordinates correspond one to one with the measured lines.
///
/// On an axis where they do not, the lines take their names from `catalogued`, so that the differences are the cells
/// in which the claim departs from the PTX ISA's figures. The catalogue never decides the verdict.
void judgeWiring(const SlotPlacements& claimed, const SlotPlacements& catalogued, const Wiring& measured,
                 Evidence& evidence);

/// Compares claimed owners with measured ones. `indices` has the cell that each value turned out to be, at
/// `threadIdx * values + value`.
void judgeOwners(const Ownership& claimed, const Table& indices, std::size_t grid, Evidence& evidence);

void addDifference(Evidence& evidence, Difference difference);

/// Sorts the differences, and keeps the first for each cell.
void sortDifferences(Evidence& evidence);

} // namespace warplens
