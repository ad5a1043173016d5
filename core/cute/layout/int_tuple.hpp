#pragma once

#include "core/cute/layout/integer.hpp"
#include "core/cute/layout/tree.hpp"

namespace warplens {

using IntTuple = Tree<Integer>;

/// Returns the product of all leaves.
[[nodiscard]] Integer size(const IntTuple& shape);

/// Returns column-major strides for `shape`, starting at `first`. A static size-1 mode gets stride 0.
///
/// Example: (4,(1,8)) gives (1,(0,4)).
[[nodiscard]] IntTuple compactStrides(const IntTuple& shape, Integer first = Integer::fixed(1));

/// Returns row-major strides for `shape`. A static size-1 mode gets stride 0.
[[nodiscard]] IntTuple compactStridesFromRight(const IntTuple& shape);

/// Returns compact strides that rise as `order` does. Each leaf of `order` stands for the matching part of `shape`, and
/// dynamic ones come last. Parts of equal order get equal strides.
///
/// Example: shape (4,8,2) with order (2,0,1) gives (16,1,8).
[[nodiscard]] IntTuple orderedStrides(const IntTuple& shape, const IntTuple& order);

/// Returns the size of each mode, as a tuple.
[[nodiscard]] IntTuple sizeOfEach(const IntTuple& shape);

/// Returns how many tiles cover `shape`: mode by mode for a tuple, and from the left for a single number.
[[nodiscard]] IntTuple ceilDiv(const IntTuple& shape, const IntTuple& tile);

/// Returns a flat shape of the same size, with neighbours of the same kind multiplied together.
[[nodiscard]] IntTuple coalesce(const IntTuple& shape);

} // namespace warplens
