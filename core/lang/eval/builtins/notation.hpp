#pragma once

#include "core/lang/eval/terms/scope.hpp"
#include "core/lang/library/function.hpp"

namespace warplens {

class Interpreter;

/// Evaluates the notation that CuTe or a compiler prints: `shape:stride`, a pointer, a composition, an atom's block, a
/// PTX instruction, or an enumerator such as `(Major)0`. Returns nothing for any other node.
[[nodiscard]] std::optional<Term> valueOfNotation(Interpreter& interpreter, const Node& node, Environment env,
                                                  const LibraryContext& context);

/// Warns if `node` is a layout without any static integer in a text that marks its static integers with `_`.
void warnIfUnmarked(Interpreter& interpreter, const Node& node, const Term& value);

} // namespace warplens
