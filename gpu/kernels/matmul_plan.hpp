#pragma once

#include "core/cute/analysis/descriptor.hpp"
#include "core/cute/atoms/tiled_mma.hpp"
#include "gpu/kernels/mma_operation.hpp"
#include "gpu/kernels/tiled_copy_emitter.hpp"

namespace warplens {

/// Describes how an operand passes through shared memory. Where a copy is not given, threads move single elements.
struct Staging {
    MemoryTile shared;
    std::optional<TiledCopyEmitter> writer; ///< The copy from global memory to shared memory.
    std::optional<TiledCopyEmitter> reader; ///< The copy from shared memory into registers.
};

/// One operand of a MatmulPlan.
struct OperandPlan {
    Extent tile;    ///< The extent of the TiledMMA's tile.
    Extent repeats; ///< How often the atoms are repeated within that tile.
    Extent whole;   ///< The extent of the whole operand: one tile, or as many as fill the shared-memory layout.
    FlatLayout tv;
    MemoryTile global;
    std::optional<Staging> staging;
    /// Where wgmma reads this operand, if it takes it from shared memory. That is the staging's tile, or without one a
    /// scratch area for one atom, into which each warpgroup gathers its part.
    std::optional<MemoryTile> read;
    Descriptor descriptor;
    std::int64_t sharedOffset = 0; ///< Where the operand starts in shared memory, in bytes.

    [[nodiscard]] std::int64_t cells() const { return whole.rows * whole.cols; }
};

/// The plan for a whole matrix product by one TiledMMA in one block. It has the sizes, and says where everything lies.
struct MatmulPlan {
    /// Throws InputError if a staging does not fit the TiledMMA, and NoProbe if a block cannot run it.
    MatmulPlan(const TiledMma& mma, MmaOperation mmaOperation, const PerOperand<std::optional<Staging>>& stagings);

    [[nodiscard]] Target target() const;
    /// How many values of one tile a thread has.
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
