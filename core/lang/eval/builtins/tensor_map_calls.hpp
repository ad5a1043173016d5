#pragma once

#include "core/lang/eval/interpreter/library.hpp"

namespace warplens {

/// Evaluates a call of `cuTensorMapEncodeTiled` to the map that it encodes, with the box at the origin. Returns nothing
/// for any other node.
[[nodiscard]] std::optional<Term> encodedTensorMap(Interpreter& interpreter, const Node& node, Environment env);

} // namespace warplens
