#pragma once

#include "core/cute/atoms/element_type.hpp"
#include "core/cute/layout/layout.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace warplens {

/// The operands of D = A·B + C. D is laid out like C.
enum class Operand : std::uint8_t { A, B, C };
inline constexpr std::array mmaOperands{Operand::A, Operand::B, Operand::C};

enum class Axis : std::uint8_t { M, N, K };
inline constexpr std::array mmaAxes{Axis::M, Axis::N, Axis::K};

/// Three things, one for each Operand or one for each Axis.
template <class Key, class T>
struct Triple {
    std::array<T, 3> items;

    [[nodiscard]] T& operator[](Key key) { return items[static_cast<std::size_t>(key)]; }
    [[nodiscard]] const T& operator[](Key key) const { return items[static_cast<std::size_t>(key)]; }
    bool operator==(const Triple&) const = default;
};
template <class T>
using PerOperand = Triple<Operand, T>;
template <class T>
using PerAxis = Triple<Axis, T>;

/// Returns the axis along the rows of an operand. In CuTe's coordinates A is (M,K), B is (N,K) and C is (M,N).
[[nodiscard]] constexpr Axis rowAxis(Operand operand) {
    return operand == Operand::B ? Axis::N : Axis::M;
}
[[nodiscard]] constexpr Axis columnAxis(Operand operand) {
    return operand == Operand::C ? Axis::N : Axis::K;
}

/// Returns "A", "B" or "C".
[[nodiscard]] std::string toString(Operand operand);
/// Returns "m", "n" or "k".
[[nodiscard]] std::string toString(Axis axis);

/// The layouts that `cute::print` shows for an MMA atom, which say which thread holds which element.
struct MmaLayouts {
    PerAxis<std::int64_t> shape;
    Layout threadIds;      ///< CuTe's ThrID, which maps a thread number of the atom to its lane.
    PerOperand<Layout> tv; ///< For each operand, maps (thread, value) to the column-major index of an element.

    bool operator==(const MmaLayouts&) const = default;
};

/// Where an instruction finds an operand. No thread owns one that is not in registers.
enum class Storage : std::uint8_t { Registers, Shared, Tensor };

/// The layout that CuTe 4.3.5 has for an operand, where the hardware disagrees with it.
struct Erratum {
    Operand operand = Operand::A;
    std::string printed;
    std::string cause;

    bool operator==(const Erratum&) const = default;
};

/// What the catalogue knows of an atom beyond its layouts.
struct MmaInstruction {
    std::string name;
    std::string ptx;
    std::string ptxVersion; ///< The lowest `.version` that has the instruction. Empty if there is no probe for it.
    int minimumSm = 0;      ///< The lowest compute capability that has it, times ten.
    PerOperand<ElementType> types;
    PerOperand<Storage> storage{};
    PerOperand<bool> isMnMajor{}; ///< Whether A and B are MN-major in shared memory, as the template arguments say.
    bool isSparse = false;        ///< Only half of A is stored.
    std::string issues;           ///< For an atom of several instructions, the name of the atom that it repeats.
    std::optional<Erratum> erratum;

    std::string amdName; ///< For one of AMD's instructions, its architecture, such as "AMD CDNA 3". Otherwise empty.
    std::int32_t lanesPerWarp = 32;
    int accumulatorStrideBits = 0; ///< Unless it is 0, each value of C takes this many bits of a register.
    /// How many independent products it computes. The TV layouts give a value's place within its own block.
    std::int64_t blocks = 1;
    /// For A, B and C, maps (thread, value) to its block. One past the last stands for a lane that holds nothing. The
    /// list is empty if every value belongs to the one block.
    std::vector<Layout> blockOf;

    bool operator==(const MmaInstruction&) const = default;
};

/// An atom from the catalogue, or a printed block, which names no instruction.
struct MmaAtom {
    MmaLayouts layouts;
    std::optional<MmaInstruction> instruction;
};

[[nodiscard]] std::int64_t valuesPerThread(const MmaLayouts& layouts, Operand operand);

[[nodiscard]] std::int32_t warpSizeOf(const MmaAtom& atom);

/// Returns where the atom finds an operand. For a printed block this follows from the layouts: wgmma gives a whole
/// operand in shared memory to every thread, and the "threads" of tcgen05 are one or two CTAs.
[[nodiscard]] Storage storageOf(const MmaAtom& atom, Operand operand);

/// Returns true when both put the same elements in the same lanes and values, however they are spelt.
[[nodiscard]] bool sameOwnership(const MmaLayouts& left, const MmaLayouts& right);

/// Explains why `claim` cannot describe the instruction whose layouts are `actual`. Returns nothing if their sizes
/// agree.
[[nodiscard]] std::optional<std::string> sizeConflict(const MmaLayouts& claim, const MmaLayouts& actual);

/// Returns a text such as "16×8×16".
[[nodiscard]] std::string shapeText(const PerAxis<std::int64_t>& shape);

/// Returns the `MMA_Atom` block, as `cute::print` writes it but without the final newline.
[[nodiscard]] std::string toString(const MmaAtom& atom);

} // namespace warplens
