#include "core/syntax/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

std::int64_t power(std::int64_t base, std::int64_t exponent) {
    if (exponent < 0) {
        throw InputError("a negative power is no integer");
    }
    std::int64_t result = 1;
    // Any base but 0 and ±1 overflows within 64 steps.
    for (std::int64_t step = exponent > 64 ? 64 + exponent % 2 : exponent; step > 0; --step) {
        result = checkedProduct(result, base);
    }
    return result;
}

std::int64_t shifted(Operator op, std::int64_t value, std::int64_t places) {
    if (places < 0) {
        throw InputError(fmt::format("cannot shift by {} places", places));
    }
    if (op == Operator::ShiftRight) {
        return value >> std::min<std::int64_t>(places, 63);
    }
    if (places > 62 || std::abs(value) > (INT64_MAX >> places)) {
        throw InputError(fmt::format("{} << {} overflows a 64-bit integer", value, places));
    }
    return value * (std::int64_t{1} << places);
}

std::int64_t ofValues(Operator op, std::int64_t left, std::int64_t right) {
    switch (op) {
    case Operator::Power:
        return power(left, right);
    case Operator::ShiftLeft:
    case Operator::ShiftRight:
        return shifted(op, left, right);
    case Operator::BitAnd:
        return checkedSum(left & right, 0);
    case Operator::BitOr:
        return left | right;
    case Operator::BitXor:
        return checkedSum(left ^ right, 0);
    case Operator::And:
        return left != 0 && right != 0 ? 1 : 0;
    case Operator::Or:
        return left != 0 || right != 0 ? 1 : 0;
    default:
        return compare(op, left, right) ? 1 : 0;
    }
}

/// True where rounding down differs from rounding towards zero.
bool roundsAway(const Integer& left, const Integer& right) {
    return left.isKnown() && right.isKnown() && (left.number() < 0) != (right.number() < 0) &&
           (left % right).number() != 0;
}

} // namespace

Integer calculate(Operator op, const Integer& left, const Integer& right) {
    switch (op) {
    case Operator::Add:
        return left + right;
    case Operator::Subtract:
        return left - right;
    case Operator::Multiply:
        return left * right;
    case Operator::Divide:
        return left / right;
    case Operator::Remainder:
        return left % right;
    case Operator::FloorDivide:
        return roundsAway(left, right) ? left / right - Integer::fixed(1) : left / right;
    case Operator::FloorRemainder:
        return roundsAway(left, right) ? left % right + right : left % right;
    default:
        return {ofValues(op, left.value(), right.value()), std::max(left.kind(), right.kind())};
    }
}

std::int64_t truncated(double real) {
    if (!std::isfinite(real) || std::abs(real) >= 0x1p63) {
        throw InputError(fmt::format("{:g} overflows a 64-bit integer", real));
    }
    return static_cast<std::int64_t>(real);
}

Integer calculate(Operator op, const Integer& operand) {
    if (op == Operator::Not) {
        return {operand.value() == 0 ? 1 : 0, operand.kind()};
    }
    return op == Operator::Complement ? -operand - Integer::fixed(1) : -operand;
}

} // namespace warplens
