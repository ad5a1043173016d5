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

/// D = A·B + C, by one warp. The instruction's arguments are D, A, B and C, unless `places` says otherwise.
struct MatrixProduct {
    static constexpr std::size_t d = 0;
    static constexpr std::size_t a = 1;
    static constexpr std::size_t b = 2;
    static constexpr std::size_t c = 3;

    PerAxis<std::int64_t> shape{};
    std::array<ptx::Type, 4> types;
    /// Where each element of each argument is held, by its column-major index in CuTe's coordinates, in which B is N×K.
    /// An argument that comes from shared memory has none.
    std::array<std::vector<RegisterSlot>, 4> registerSlots;
    std::array<std::size_t, 4> places{d, a, b, c};
    /// For each product, what is added to the lanes above. An SM70 instruction computes four, each with its own lanes.
    std::vector<int> laneOffsets{0};
    bool saturates = false;
    bool isXor = false;
};

/// Converts numbers from the low bits of `bits`.
[[nodiscard]] std::vector<double> numbersOf(std::span<const Bits> bits, ptx::Type type);
/// The elements of an argument that lies in registers.
[[nodiscard]] std::vector<double> numbersOf(const Execution& execution, const MatrixProduct& product,
                                            std::size_t argument, int laneOffset = 0);
/// Returns A·B + C. All four are column-major.
[[nodiscard]] std::vector<double> multiply(const MatrixProduct& product, const std::vector<double>& a,
                                           const std::vector<double>& b, std::vector<double> c);
/// Writes D, given the sums of each of the products that `laneOffsets` lists.
void writeSums(const Execution& execution, const MatrixProduct& product, std::span<const std::vector<double>> sums);

/// M, N and K of a `wmma` instruction.
[[nodiscard]] PerAxis<std::int64_t> wmmaShapeOf(const ptx::Opcode& opcode);

/// Where a lane holds its value number `value`. Numbers narrower than a register are packed from its low bits up.
[[nodiscard]] RegisterSlot registerSlotOf(std::int64_t lane, std::int64_t value, ptx::Type type);

} // namespace warplens::trace
