#pragma once

#include "core/cute/atoms/mma_atom.hpp"

#include <optional>
#include <string>

namespace warplens {

/// One side of a copy.
enum class Side : std::uint8_t { Source, Destination };
inline constexpr std::array copySides{Side::Source, Side::Destination};

/// Each layout maps (thread, value) to the number of an element among those that one instruction moves.
struct CopyLayouts {
    Layout threadIds;
    Layout source;
    Layout destination;
    Layout reference; ///< The side in which a TiledCopy's layout is written.

    [[nodiscard]] const Layout& of(Side side) const { return side == Side::Source ? source : destination; }
};

struct CopyInstruction {
    std::string name;
    std::string ptx;
    CopyLayouts inBits;
    std::int64_t rowBits = 0; ///< The length of a row of the matrices that it moves; 0 if it moves one run.
    Storage source = Storage::Registers;
    Storage destination = Storage::Registers;
    std::optional<Erratum> erratum;
    /// Not 0 for a copy of single elements, which CuTe joins into vectors of up to this width where the layouts allow.
    std::int64_t autoVectorBits = 0;
};

/// An atom from the catalogue, or a printed block, which names no instruction.
struct CopyAtom {
    CopyLayouts layouts;
    int valueBits = 0;
    std::optional<ElementType> type;
    std::optional<CopyInstruction> instruction;
};

/// `Copy_Atom<Instruction, Type>`. Throws InputError if the instruction would tear such elements apart.
[[nodiscard]] CopyAtom copyAtomFor(const CopyInstruction& instruction, const ElementType& type);

/// "S" or "D".
[[nodiscard]] std::string toString(Side side);

/// The `Copy_Atom` block, as `cute::print` writes it but without the final newline.
[[nodiscard]] std::string toString(const CopyAtom& atom);

} // namespace warplens
