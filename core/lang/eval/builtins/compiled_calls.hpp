#pragma once

#include "core/lang/eval/interpreter/interpreter.hpp"

namespace warplens {

/// Evaluates `cute.compile(f, arguments…)`, which traces the call `f(arguments…)`. The integers and PyTorch tensors for
/// parameters that are not `Constexpr` become dynamic.
[[nodiscard]] Term compiledCall(Interpreter& interpreter, const CallSite& site, Environment env);

} // namespace warplens
