#include "core/lang/syntax/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warplens {
namespace {

std::int64_t power(std::int64_t base, std::int64_t exponent) {
    if (exponent < 0) {
        throw InputError("a negative power is not an integer");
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

/// Returns true where rounding down differs from rounding towards zero.
bool roundsAway(const Integer& left, const Integer& right) {
    return left.isKnown() && right.isKnown() && (left.number() < 0) != (right.number() < 0) &&
           (left % right).number() != 0;
}

bool isPlain(const Integer& number) {
    return number.isKnown() && number.basis().empty();
}

/// Returns the type in which an operand takes part in arithmetic. A static integer of no stated type is an `int`, and
/// so is a dynamic one beside an unsigned integer.
NumberType typeInArithmetic(const TypedInteger& operand, NumberType other) {
    if (operand.type != NumberType::Unspecified || (!operand.number.isStatic() && !wrapsAround(other))) {
        return promoted(operand.type);
    }
    return wrapped(operand.number.value(), NumberType::Int) == operand.number.value() ? NumberType::Int
                                                                                      : NumberType::Long;
}

std::uint64_t ofUnsigned(Operator op, std::uint64_t left, std::uint64_t right) {
    if (right == 0 && (op == Operator::Divide || op == Operator::Remainder)) {
        throw InputError("cannot divide by 0");
    }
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
    case Operator::BitAnd:
        return left & right;
    case Operator::BitOr:
        return left | right;
    case Operator::BitXor:
        return left ^ right;
    default:
        return compare(op, left, right) ? 1 : 0;
    }
}

TypedInteger shiftedIn(NumberType type, Operator op, std::int64_t value, std::int64_t places) {
    if (places < 0 || places >= bitsOf(type)) {
        throw InputError(fmt::format("a {}-bit integer cannot be shifted by {} places", bitsOf(type), places));
    }
    const auto bits = static_cast<std::uint64_t>(value);
    const std::int64_t down = wrapsAround(type) ? static_cast<std::int64_t>(bits >> places) : value >> places;
    return {
        Integer::dynamic(op == Operator::ShiftRight ? down : wrapped(static_cast<std::int64_t>(bits << places), type)),
        type};
}

TypedInteger ofEitherSign(Operator op, const Integer& left, const Integer& right) {
    const Integer result = calculate(op, left, right);
    if (std::min({left.number(), right.number(), result.number()}) < 0 || result.number() > UINT32_MAX) {
        throw InputError("the result depends on whether this integer is unsigned, and that is not known",
                         "cast it to the type that it has");
    }
    return {result, isComparison(op) ? NumberType::Bool : NumberType::EitherSign};
}

/// Returns true where CuTe gives `_0` although one operand is dynamic.
bool givesStaticZero(Operator op, const Integer& left, const Integer& right) {
    return (op == Operator::Multiply && (left.isStaticZero() || right.isStaticZero())) ||
           (op == Operator::Remainder && (left.isStaticZero() || right.isStatic(1))) ||
           (op == Operator::Divide && left.isStaticZero());
}

/// CuTe defines `C<a> op C<b>` as `C<a op b>`, so two static integers follow the rules of the types of their values.
TypedInteger ofConstants(Operator op, const TypedInteger& left, const TypedInteger& right) {
    if (left.type == NumberType::Unspecified && right.type == NumberType::Unspecified) {
        const bool isLogical = isComparison(op) || op == Operator::And || op == Operator::Or;
        return {calculate(op, left.number, right.number), isLogical ? NumberType::Bool : NumberType::Unspecified};
    }
    const auto valueOf = [](const TypedInteger& constant) {
        return TypedInteger{Integer::dynamic(constant.number.number()), typeInArithmetic(constant, NumberType::Int)};
    };
    const TypedInteger result = calculate(op, valueOf(left), valueOf(right));
    return {Integer::fixed(result.number.number()), result.type};
}

} // namespace

TypedInteger calculate(Operator op, const TypedInteger& left, const TypedInteger& right) {
    if (left.number.isStatic() && right.number.isStatic() && isPlain(left.number) && isPlain(right.number)) {
        return ofConstants(op, left, right);
    }
    if (!isPlain(left.number) || !isPlain(right.number) || givesStaticZero(op, left.number, right.number)) {
        return {calculate(op, left.number, right.number)};
    }
    if (op == Operator::And || op == Operator::Or) {
        return {calculate(op, left.number, right.number), NumberType::Bool};
    }
    if (left.type == NumberType::EitherSign || right.type == NumberType::EitherSign) {
        return ofEitherSign(op, left.number, right.number);
    }
    const bool isShift = op == Operator::ShiftLeft || op == Operator::ShiftRight;
    const NumberType ofLeft = typeInArithmetic(left, isShift ? NumberType::Int : right.type);
    const NumberType ofRight = isShift ? ofLeft : typeInArithmetic(right, left.type);
    const NumberType type =
        std::min(ofLeft, ofRight) == NumberType::Unspecified ? NumberType::Unspecified : commonType(ofLeft, ofRight);
    if (isShift && type != NumberType::Unspecified) {
        return shiftedIn(type, op, left.number.value(), right.number.value());
    }
    const NumberType ofResult = isComparison(op) ? NumberType::Bool : type;
    if (wrapsAround(type)) {
        const std::uint64_t result =
            ofUnsigned(op, wrapped(left.number.value(), type), wrapped(right.number.value(), type));
        return {Integer::dynamic(wrapped(static_cast<std::int64_t>(result), type)), ofResult};
    }
    const Integer result = calculate(op, left.number, right.number);
    if (wrapped(result.number(), type) != result.number()) {
        throw InputError(fmt::format("{} overflows a {}-bit integer", result.number(), bitsOf(type)));
    }
    return {result, ofResult};
}

TypedInteger calculate(Operator op, const TypedInteger& operand) {
    if (op == Operator::Not || operand.type == NumberType::Unspecified) {
        return {calculate(op, operand.number), op == Operator::Not ? NumberType::Bool : operand.type};
    }
    // ~x is -1 - x, in every type.
    const Integer minuend(op == Operator::Negate ? 0 : -1,
                          operand.number.isStatic() ? Integer::Kind::Static : Integer::Kind::Dynamic);
    return calculate(Operator::Subtract, {minuend, NumberType::Int}, operand);
}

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
        if (op >= Operator::ShiftLeft && op <= Operator::BitXor && (!left.isKnown() || !right.isKnown()) &&
            left.basis().empty() && right.basis().empty()) {
            return Integer::unknown();
        }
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
