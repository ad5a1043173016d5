#pragma once

#include "core/lang/eval/interpreter/library.hpp"

namespace warplens {

/// Evaluates those of CuTe's functions that apply a function of the source to the modes of tuples, such as `transform`
/// and `fold`. Returns nothing for any other call.
[[nodiscard]] std::optional<Term> tupleAlgorithm(Interpreter& interpreter, const CallSite& site, Environment env);

} // namespace warplens
