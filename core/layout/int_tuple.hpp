#pragma once

#include "core/layout/integer.hpp"
#include "core/layout/tree.hpp"

namespace warplens {

using IntTuple = Tree<Integer>;

/// The product of all leaves.
[[nodiscard]] Integer size(const IntTuple& shape);

/// Column-major strides for `shape`, starting at `first`. A static size-1 mode gets stride 0.
///
/// Example: (4,(1,8)) gives (1,(0,4)).
[[nodiscard]] IntTuple compactStrides(const IntTuple& shape, Integer first = Integer::fixed(1));

} // namespace warplens
