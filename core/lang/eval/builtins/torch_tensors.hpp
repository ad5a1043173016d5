#pragma once

// The sizes, strides and types of PyTorch's tensors. Their contents are not followed.

#include "core/lang/eval/builtins/strided_tensor.hpp"

namespace warplens {

[[nodiscard]] Term torchTensor(const StridedTensor& tensor);
/// Throws InputError if the term is no PyTorch tensor.
[[nodiscard]] StridedTensor asTorchTensor(const Term& term);

/// Evaluates `torch.empty(…)` and its like. Returns nothing for any other function.
[[nodiscard]] std::optional<Term> torchFunction(std::string_view name, const CallSite& site);
/// Evaluates a member of a PyTorch tensor.
[[nodiscard]] Term torchMember(const Term& owner, const CallSite& site);

} // namespace warplens
