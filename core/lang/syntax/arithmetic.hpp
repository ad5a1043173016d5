#pragma once

#include "core/cute/layout/integer.hpp"
#include "core/lang/syntax/syntax.hpp"

namespace warplens {

/// Computes `left op right`, which is static if both operands are. A bool is 1 or 0. Throws InputError on overflow, or
/// if it needs the value of an unknown integer.
[[nodiscard]] Integer calculate(Operator op, const Integer& left, const Integer& right);
[[nodiscard]] Integer calculate(Operator op, const Integer& operand);

struct TypedInteger {
    Integer number;
    NumberType type = NumberType::Unspecified;
};

/// Computes `left op right` with C++'s conversions: unsigned arithmetic wraps around, and signed overflow throws
/// InputError.
[[nodiscard]] TypedInteger calculate(Operator op, const TypedInteger& left, const TypedInteger& right);
[[nodiscard]] TypedInteger calculate(Operator op, const TypedInteger& operand);

/// Drops the fraction of `real`. Throws InputError if the result is not a 64-bit integer.
[[nodiscard]] std::int64_t truncated(double real);

[[nodiscard]] constexpr bool isComparison(Operator op) {
    return op >= Operator::Less && op <= Operator::IsNot;
}

/// Applies one of the six comparisons of order and equality.
template <class Number>
[[nodiscard]] constexpr bool compare(Operator op, const Number& left, const Number& right) {
    if (left < right) {
        return op == Operator::Less || op == Operator::LessOrEqual || op == Operator::Unequal;
    }
    if (right < left) {
        return op == Operator::Greater || op == Operator::GreaterOrEqual || op == Operator::Unequal;
    }
    return op == Operator::Equal || op == Operator::LessOrEqual || op == Operator::GreaterOrEqual;
}

} // namespace warplens
