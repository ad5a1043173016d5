#pragma once

#include "core/lang/library/function.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <functional>

namespace warplens {

struct PrintedReader {
    const LibraryContext& context;
    std::function<Value(const Node&)> evaluate; ///< Evaluates a part of the printed form.
    std::vector<Diagnostic> warnings;
};

// These functions throw InputError for text that does not describe a value.

/// Returns the value of a PTX mnemonic, a printed pointer, a composition or a block.
[[nodiscard]] Value valueOfPrinted(const Node& node, PrintedReader& reader);
/// Returns the value of a printed block. A line that was not pasted is filled in, with a warning, if the other lines or
/// the catalogue determine it.
[[nodiscard]] Value valueOfBlock(const Node& block, PrintedReader& reader);

/// Builds an MMA atom from the members ThrID, Shape_MNK, ALayout, BLayout and CLayout, in that order.
[[nodiscard]] MmaAtom mmaAtomOfTraits(std::span<const Value> members);
/// Builds a copy atom from the members ThrID, SrcLayout, DstLayout and RefLayout, whose layouts count bits.
[[nodiscard]] CopyAtom copyAtomOfTraits(const std::string& name, std::span<const Value> members);

} // namespace warplens
