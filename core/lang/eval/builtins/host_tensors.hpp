#pragma once

// The tensors that a host program hands to a kernel: PyTorch's, and those that the user supplies.

#include "core/lang/eval/interpreter/interpreter.hpp"

namespace warplens {

/// Evaluates a function of `torch`, `cutlass.torch` or `cute.runtime` that makes a tensor. Returns nothing for any
/// other call.
[[nodiscard]] std::optional<Term> hostTensorCall(const CallSite& site);

/// Evaluates a member of a PyTorch tensor, or one that prepares a CuTe tensor for a launch. Returns nothing for any
/// other.
[[nodiscard]] std::optional<Term> hostTensorMember(const Term& owner, const CallSite& site);

/// Returns the CuTe tensor that the DSL makes of a PyTorch tensor which is passed to it as it is.
[[nodiscard]] Term withDynamicLayout(const Term& torchTensor);

/// Evaluates a definition such as `f16[4096,4096]`, which is a row-major tensor in global memory. Returns nothing for
/// any other node.
[[nodiscard]] std::optional<Term> suppliedTensor(Interpreter& interpreter, const Node& node, Environment env);

} // namespace warplens
