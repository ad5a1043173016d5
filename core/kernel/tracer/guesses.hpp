#pragma once

#include "core/kernel/tracer/trials.hpp"

namespace warplens::trace {

/// Works out a small launch that suits the kernel, for all that the user has left blank. `docs/launching.md` has the
/// rules. A buffer gets a shape made of the kernel's sizes, and never merely the length that the kernel touches, so an
/// index that runs past the end is still found. Throws InputError for a grid or a block that cannot be read.
[[nodiscard]] Guesses guessesFor(const GuessedKernel& kernel);

} // namespace warplens::trace
