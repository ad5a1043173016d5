#pragma once

#include "core/cute/atoms/mma_atom.hpp"

#include <memory>
#include <optional>
#include <string>

namespace warplens {

struct TmaPlan;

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
    /// The length of a row of the matrices that the instruction moves, or 0 if it moves one contiguous run.
    std::int64_t rowBits = 0;
    Storage source = Storage::Registers;
    Storage destination = Storage::Registers;
    std::optional<Erratum> erratum;
    /// For a copy of single elements, the widest vector that CuTe joins them into where the layouts allow. It is 0 for
    /// any other copy.
    std::int64_t autoVectorBits = 0;
};

/// An atom from the catalogue, or a printed block, which names no instruction.
struct CopyAtom {
    CopyLayouts layouts;
    int valueBits = 0;
    std::optional<ElementType> type;
    std::optional<CopyInstruction> instruction;
    std::shared_ptr<const TmaPlan> tma; ///< Null unless it is a TMA atom.
};

/// Builds `Copy_Atom<Instruction, Type>`. Throws InputError if the instruction would split an element of that type.
[[nodiscard]] CopyAtom copyAtomFor(const CopyInstruction& instruction, const ElementType& type);

/// Returns "S" or "D".
[[nodiscard]] std::string toString(Side side);

/// Returns the `Copy_Atom` block, as `cute::print` writes it but without the final newline.
[[nodiscard]] std::string toString(const CopyAtom& atom);

} // namespace warplens
