#pragma once

#include "core/lang/eval/interpreter/interpreter.hpp"

namespace warplens {

/// Evaluates the helpers of `cutlass.utils.gemm.sm100` that read their types and tile from a kernel's object. Returns
/// nothing for any other call.
[[nodiscard]] std::optional<Term> epilogueHelper(Interpreter& interpreter, const CallSite& site);

} // namespace warplens
