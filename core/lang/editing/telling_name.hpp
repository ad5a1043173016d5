#pragma once

#include "core/lang/eval/evaluator.hpp"

namespace warplens {

/// The name at which a header should open. That is its first tiled MMA, or else its first swizzled tile, tiled copy or
/// atom, or else its last layout. A name that only lacks values counts too, going by how it is spelt.
/// Empty if the source ends with a statement that was put there to be drawn, or has no such name.
[[nodiscard]] std::string mostTellingName(const Outline& outline);

} // namespace warplens
