#pragma once

// CuTe's functions are computed on values, which do not carry C++ types. These functions work out the C++ type of a
// result from the name of the function and the types of its arguments.

#include "core/lang/eval/builtins/dispatch.hpp"

namespace warplens {

/// Gives `result` the type that the library function or constant named by `site` returns.
[[nodiscard]] Term typedResult(const Value& result, const CallSite& site);

/// Gives `result` the type that `callee(…)` has, where `callee` is a layout, a tensor or, if `isType`, a type.
[[nodiscard]] Term typedResultOfValue(const Value& result, const Term& callee, bool isType, const CallSite& site);

/// Tells whether `tuple`, `make_tuple` or `make_pair` is CuTe's or the standard library's.
[[nodiscard]] TypeFamily familyOfTuple(const CallSite& site);

} // namespace warplens
