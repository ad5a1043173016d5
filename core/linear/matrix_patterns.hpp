#pragma once

// The results and operands of matrix instructions. The last two dimensions are the matrix, and a third before them is a
// batch. A is (M, K), B is (K, N) and the result is (M, N). These functions throw InputError.

#include "core/linear/pattern.hpp"

namespace warplens::linear {

[[nodiscard]] Pattern nvidiaResultPattern(const Encoding& mma);
[[nodiscard]] Pattern nvidiaOperandPattern(const Encoding& operand);
[[nodiscard]] Pattern mfmaResultPattern(const Encoding& mfma, const Shape& shape);
[[nodiscard]] Pattern mfmaOperandPattern(const Encoding& operand, const Shape& shape);
[[nodiscard]] Pattern wmmaResultPattern(const Encoding& wmma, const Shape& shape);
[[nodiscard]] Pattern wmmaOperandPattern(const Encoding& operand, const Shape& shape);

/// Which dimension of a `dot_op` is K.
[[nodiscard]] std::size_t depthDimOf(const Encoding& operand);

/// The encoding's cluster, in which the CTAs that would split `dim` hold copies instead.
[[nodiscard]] std::vector<Coordinate> clusterWithoutSplit(const Encoding& encoding, std::size_t dim);

/// Lays `counts` values of an input out in `order`. Those along `copied` hold copies.
void stepOrCopy(Pattern& pattern, std::string_view input, const Shape& counts, std::span<const std::int64_t> order,
                std::optional<std::size_t> copied);

} // namespace warplens::linear
