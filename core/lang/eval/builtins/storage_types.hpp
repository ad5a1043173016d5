#pragma once

// The types with which CuTe and the DSL describe storage, and `sizeof` of the source's own structs.

#include "core/lang/eval/interpreter/interpreter.hpp"

namespace warplens {

/// Evaluates `sizeof` or `alignof` of a struct or an array type. Returns nothing for any other call.
[[nodiscard]] std::optional<Term> sizeOfStorage(Interpreter& interpreter, const CallSite& site,
                                                std::span<const Node> arguments, Environment env);

/// Evaluates the DSL's `MemRange[type, length]` and `Align[type, bytes]`. Returns nothing for any other node.
[[nodiscard]] std::optional<Term> dslStorageType(Interpreter& interpreter, const Node& node, Environment env);

/// Evaluates `aligned_struct<bytes>`, which is an empty struct. Returns nothing for any other name.
[[nodiscard]] std::optional<Term> alignedStruct(Interpreter& interpreter, const CallSite& site);

} // namespace warplens
