#pragma once

// What a Triton module or a Gluon source offers to the bank analysis.

#include "core/views/banks/choices.hpp"

namespace warplens {

/// How a selection names the tensor of a transfer to or from shared memory, such as "load %a".
[[nodiscard]] std::string accessNameOf(const Transfer& transfer);

/// The transfers of a module that use a buffer of this type. Of those that move alike, only the first is listed.
[[nodiscard]] std::vector<const Transfer*> transfersOn(const Value& buffer, const Outline& outline);

/// The options that draw one transfer to or from shared memory, beside the others that use its type of buffer.
[[nodiscard]] BanksOptions optionsFor(const Transfer& transfer, const Outline& outline);

/// As copyChoices(). It is empty unless the tile is a layout of Triton's.
[[nodiscard]] std::vector<CopyChoice> tritonChoices(const BanksOptions& options, const Outline& outline);

/// The options for the first load of a module, or for the first layouts of a Gluon source. Nothing for another source.
[[nodiscard]] std::optional<BanksOptions> guessTritonOptions(const Outline& outline);

} // namespace warplens
