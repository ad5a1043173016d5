#pragma once

// These functions check what CuTe demands of a copy at compile time. Each returns the reason why the copy does not
// compile, with the mode or the stride that is at fault, or nothing if it compiles.

#include "core/cute/atoms/tiled_copy.hpp"

#include <optional>
#include <string>

namespace warplens {

/// Checks `copy(atom, source, destination)` for one thread's partitions.
/// With `splitsMode0`, that mode may hold the values of several instructions in any shape, as it may in the DSL.
[[nodiscard]] std::optional<std::string> faultOfCopy(const CopyAtom& atom, const Tensor& source,
                                                     const Tensor& destination, bool splitsMode0 = false);

/// Checks one side of a copy. The values of one instruction, which are mode 0 of `part`, must make up its operands.
[[nodiscard]] std::optional<std::string> faultOfVectors(const CopyAtom& atom, Side side, const Tensor& part);

} // namespace warplens
