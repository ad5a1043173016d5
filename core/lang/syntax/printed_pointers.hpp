#pragma once

#include "core/lang/syntax/syntax.hpp"
#include "core/lang/syntax/token_stream.hpp"

#include <functional>

namespace warplens {

/// Reads on if `name` starts a pointer or an offset as C++ prints it: `gmem_ptr[16b](0x7f00)`,
/// `Sw<3,4,3>_smem_ptr[16b](0x400)` or `M_0|(64&448)=64`. Any other name is given back.
[[nodiscard]] Node withPrintedPointer(TokenStream& tokens, Node name);

/// Returns the first number in a type as the DSL prints it: `f16`, `bf16`, `f8E4M3FN`.
[[nodiscard]] Node widthOfDslType(const Token& type);

/// Returns true before a tensor or a pointer as the Python DSL prints it: `tensor<ptr<f16, smem, align<16>> o …>`,
/// `tensor(raw_ptr(0x400: f32, gmem, align<4>) o …, data=…)`, or the pointer alone.
[[nodiscard]] bool seesDslTensor(const TokenStream& tokens, std::size_t ahead = 0);
/// Parses a tensor or a pointer as the DSL prints it. `inner` parses an expression that a `>` may end.
[[nodiscard]] Node parseDslTensor(TokenStream& tokens, const std::function<Node()>& inner);

} // namespace warplens
