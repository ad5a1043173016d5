#pragma once

// The source is evaluated for one thread of one block. These are the values that depend on which.

#include "core/lang/eval/terms/call_site.hpp"
#include "core/lang/eval/terms/scope.hpp"

namespace warplens {

class Interpreter;

/// Evaluates a built-in name of CUDA, such as `threadIdx.x`, `dim3` or `__CUDA_ARCH__`, or a library function that
/// returns such an index. Returns nothing for any other name.
[[nodiscard]] std::optional<Term> cudaBuiltin(Interpreter& interpreter, const CallSite& site, Environment env);

/// Evaluates `__shfl_sync(mask, value, lane)`. This has a result only if `value` is the same in all lanes of the warp,
/// or if `lane` is the selected thread's own.
[[nodiscard]] Term shuffled(Interpreter& interpreter, const Node& value, const CallSite& site, Environment env);

} // namespace warplens
