#pragma once

// The DSL compiles a kernel, and a `jit` function that the host calls, into a function of its own. Such a function gets
// its integers at run time. A `jit` function that traced code calls is only inlined, and gets them as they are.

#include "core/lang/eval/interpreter/interpreter.hpp"

namespace warplens {

/// Evaluates `cute.compile(f, arguments…)`, which traces the call `f(arguments…)`.
[[nodiscard]] Term compiledCall(Interpreter& interpreter, const CallSite& site, Environment env);

/// Returns `argument` as the body of the Python function sees it. `arguments` are all those of the call.
[[nodiscard]] Term asReceived(Interpreter& interpreter, const Term& argument, const Parameter& parameter,
                              const Statement& function, const ArgumentList& arguments);

} // namespace warplens
