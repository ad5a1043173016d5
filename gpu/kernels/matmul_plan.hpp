#pragma once

#include "core/cute/analysis/descriptor.hpp"
#include "core/cute/atoms/tiled_mma.hpp"
#include "gpu/kernels/mma_operation.hpp"
#include "gpu/kernels/tiled_copy_emitter.hpp"

namespace warplens {

/// An operand's way through shared memory. Where a copy is left out, threads move single elements.
struct Staging {
    MemoryTile shared;
    std::optional<TiledCopyEmitter> writer; ///< From global to shared memory.
    std::optional<TiledCopyEmitter> reader; ///< From there into registers.
};

/// One operand of a MatmulPlan.
struct OperandPlan {
    Extent tile;    ///< The TiledMMA's.
    Extent repeats; ///< Of the atoms within that tile.
    Extent whole;   ///< The problem's: one tile, or as many as fill the shared-memory layout.
    FlatLayout tv;
    MemoryTile global;
    std::optional<Staging> staging;
    /// For an operand that wgmma reads from shared memory, where it does: the staging's tile, or else room for one
    /// atom, into which each warpgroup gathers its part.
    std::optional<MemoryTile> read;
    Descriptor descriptor;
    std::int64_t sharedOffset = 0; ///< In bytes.

    [[nodiscard]] std::int64_t cells() const { return whole.rows * whole.cols; }
};

/// A whole product with one TiledMMA in one block: its sizes, and where everything lies.
struct MatmulPlan {
    /// Throws InputError if a staging does not fit the TiledMMA, and NoProbe if a block cannot run it.
    MatmulPlan(const TiledMma& mma, MmaOperation mmaOperation, const PerOperand<std::optional<Staging>>& stagings);

    [[nodiscard]] Target target() const;
    /// A thread's values of one tile.
    [[nodiscard]] std::int64_t values(Operand operand) const { return operands[operand].tv.size() / threadIds.size(); }
    /// How many atoms a thread takes part in along `axis`.
    [[nodiscard]] std::int64_t steps(Axis axis) const;

    MmaOperation operation;
    FlatLayout threadIds;
    std::int64_t blockThreads;
    PerOperand<OperandPlan> operands;
    std::int64_t sharedBytes = 0;
    std::string description;
};

} // namespace warplens
