#pragma once

#include "core/lang/library/function.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <functional>

namespace warplens {

struct PrintedReader {
    const LibraryContext& context;
    std::function<Value(const Node&)> evaluate; ///< Gives the value of a part.
    std::vector<Diagnostic> warnings;
};

// These throw InputError.

/// The value of a mnemonic, an address, a chain or a block.
[[nodiscard]] Value valueOfPrinted(const Node& node, PrintedReader& reader);
/// A line that was not copied is made up for, with a warning, where the others or the catalogue settle it.
[[nodiscard]] Value valueOfBlock(const Node& block, PrintedReader& reader);

/// From ThrID, Shape_MNK, ALayout, BLayout and CLayout.
[[nodiscard]] MmaAtom mmaAtomOfTraits(std::span<const Value> members);
/// From ThrID, SrcLayout, DstLayout and RefLayout, which count bits.
[[nodiscard]] CopyAtom copyAtomOfTraits(const std::string& name, std::span<const Value> members);

} // namespace warplens
