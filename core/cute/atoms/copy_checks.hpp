#pragma once

// What CuTe demands of a copy at compile time. Each function gives the reason why the copy does not compile, with the
// mode or the stride that is at fault, or else nothing.

#include "core/cute/atoms/tiled_copy.hpp"

#include <optional>
#include <string>

namespace warplens {

/// `copy(atom, source, destination)` for one thread's partitions.
[[nodiscard]] std::optional<std::string> faultOfCopy(const CopyAtom& atom, const Tensor& source,
                                                     const Tensor& destination);

/// One side of such a call: whether the values of one instruction, in mode 0 of `part`, make up its operands.
[[nodiscard]] std::optional<std::string> faultOfVectors(const CopyAtom& atom, Side side, const Tensor& part);

} // namespace warplens
