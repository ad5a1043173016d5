#pragma once

// What a source offers to the bank analysis, and which of that the user most likely means.

#include "core/cute/atoms/catalogue.hpp"
#include "core/lang/eval/evaluator.hpp"
#include "core/views/banks/banks_options.hpp"

namespace warplens {

/// A copy that may write or read the tile.
struct CopyChoice {
    std::string text;  ///< As BanksOptions::copies takes it.
    std::string label; ///< The same, without the names of the structs or functions that hold its parts.
    bool isWriter = false;
};

/// Lists the source's tiled copies, those that its copy atoms make with its tiled MMAs' operands, and any
/// others that `options` names. If the tile's own struct or function has some, those of other ones are left out.
[[nodiscard]] std::vector<CopyChoice> copyChoices(const BanksOptions& options, const Outline& outline,
                                                  const Catalogue& catalogue);

/// The open names that need values before a tile and its copies can be guessed.
[[nodiscard]] std::vector<std::string> namesAwaited(const Outline& outline);

/// Puts the likeliest tile, writer and reader into `options`. It does nothing while namesAwaited() lists any.
void guessTileAndCopies(BanksOptions& options, const Outline& outline);

} // namespace warplens
