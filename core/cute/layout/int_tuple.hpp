#pragma once

#include "core/cute/layout/integer.hpp"
#include "core/cute/layout/tree.hpp"

namespace warplens {

using IntTuple = Tree<Integer>;

/// The product of all leaves.
[[nodiscard]] Integer size(const IntTuple& shape);

/// Column-major strides for `shape`, starting at `first`. A static size-1 mode gets stride 0.
///
/// Example: (4,(1,8)) gives (1,(0,4)).
[[nodiscard]] IntTuple compactStrides(const IntTuple& shape, Integer first = Integer::fixed(1));

/// The same, row-major.
[[nodiscard]] IntTuple compactStridesFromRight(const IntTuple& shape);

/// Compact strides that rise as `order` does. Each leaf of `order` stands for the matching part of `shape`, and
/// dynamic ones come last. Parts of equal order get equal strides.
///
/// Example: shape (4,8,2) with order (2,0,1) gives (16,1,8).
[[nodiscard]] IntTuple orderedStrides(const IntTuple& shape, const IntTuple& order);

/// The size of each mode, as a tuple.
[[nodiscard]] IntTuple sizeOfEach(const IntTuple& shape);

/// How many tiles cover `shape`: mode by mode for a tuple, and from the left for a single number.
[[nodiscard]] IntTuple ceilDiv(const IntTuple& shape, const IntTuple& tile);

/// A flat shape of the same size, with neighbours of the same kind multiplied together.
[[nodiscard]] IntTuple coalesce(const IntTuple& shape);

} // namespace warplens
