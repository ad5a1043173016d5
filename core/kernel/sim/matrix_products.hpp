#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "core/kernel/sim/operation.hpp"

namespace warplens::trace {

/// Where an element of a matrix lies in the registers of its operand.
struct RegisterSlot {
    int lane = 0;
    std::size_t part = 0; ///< The index of the register among those of the operand.
    int shift = 0;        ///< The position of the element's lowest bit in that register.
};

/// D = A·B + C, by one warp. The instruction's arguments are D, A, B and C.
struct MatrixProduct {
    static constexpr std::size_t d = 0;
    static constexpr std::size_t a = 1;
    static constexpr std::size_t b = 2;
    static constexpr std::size_t c = 3;

    PerAxis<std::int64_t> shape{};
    std::array<ptx::Type, 4> types;
    /// Where each element of each argument is held, by its column-major index in CuTe's coordinates, in which B is N×K.
    std::array<std::vector<RegisterSlot>, 4> registerSlots;
    /// For each product, what is added to the lanes above. An SM70 instruction computes four, each with its own lanes.
    std::vector<int> laneOffsets{0};
    bool saturates = false;
    bool isXor = false;
};

/// M, N and K of a `wmma` instruction.
[[nodiscard]] PerAxis<std::int64_t> wmmaShapeOf(const ptx::Opcode& opcode);

/// Where a lane holds its value number `value`. Numbers narrower than a register are packed from its low bits up.
[[nodiscard]] RegisterSlot registerSlotOf(std::int64_t lane, std::int64_t value, ptx::Type type);

} // namespace warplens::trace
