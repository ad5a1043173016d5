#include "core/cute/layout/integer.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace warplens {
namespace {

using Kind = Integer::Kind;

// The most negative number is refused too, so that negating and dividing are always safe.
constexpr std::int64_t unnegatable = std::numeric_limits<std::int64_t>::min();

Kind combinedKind(const Integer& left, const Integer& right) {
    return std::max(left.kind(), right.kind());
}

void requireDivisor(const Integer& left, const Integer& right) {
    if (!right.basis().empty() || right.number() == 0 || left.basis().denominator() > 1) {
        throw InputError(fmt::format("cannot divide {} by {}", toString(left), toString(right)));
    }
}

/// Only a static stride can be a fraction.
Integer inLowestTerms(std::int64_t number, Kind kind, const Basis& basis) {
    if (basis.denominator() == 1) {
        return {number, kind, basis};
    }
    const std::int64_t common = std::gcd(number, basis.denominator());
    if (kind != Kind::Static && common != basis.denominator()) {
        throw InputError(
            fmt::format("this is no whole number of steps, since one step is {} units", basis.denominator()));
    }
    return {number / common, kind, basis.withDenominator(basis.denominator() / common)};
}

} // namespace

Basis Basis::withDenominator(std::int64_t denominator) const {
    if (denominator < 1 || denominator > std::numeric_limits<std::uint8_t>::max()) {
        throw InputError(fmt::format("a stride cannot have the denominator {}", denominator));
    }
    Basis divided = *this;
    divided.m_denominator = static_cast<std::uint8_t>(denominator);
    return divided;
}

Integer Integer::withBasis(Basis basis) const {
    if (m_basis.denominator() > 1 && basis.denominator() != m_basis.denominator()) {
        throw InputError(fmt::format("the stride {} is a fraction, so not every element has a coordinate of its own",
                                     toString(*this)));
    }
    return {m_number, m_kind, basis};
}

Basis Basis::inside(std::int64_t mode) const {
    constexpr std::int64_t lastMode = 63;
    if (m_depth == maxDepth || mode < 0 || mode > lastMode) {
        throw InputError(fmt::format("a basis stride takes up to {} modes, each from 0 to {}", maxDepth, lastMode));
    }
    Basis outer = *this;
    outer.m_path[0] = static_cast<std::uint8_t>(mode);
    std::ranges::copy(path(), outer.m_path.begin() + 1);
    outer.m_depth = static_cast<std::uint8_t>(m_depth + 1);
    return outer;
}

std::int64_t Integer::value() const {
    if (!isKnown()) {
        throw InputError(fmt::format("the value of {} is needed here", toString(*this)), "write a number in its place");
    }
    if (!m_basis.empty()) {
        throw InputError(fmt::format("{} is a basis element, but a plain integer is needed here", toString(*this)));
    }
    return m_number;
}

std::int64_t checkedSum(std::int64_t left, std::int64_t right) {
    std::int64_t sum = 0;
    if (__builtin_add_overflow(left, right, &sum) || sum == unnegatable) {
        throw InputError(fmt::format("{} + {} overflows a 64-bit integer", left, right));
    }
    return sum;
}

std::int64_t checkedProduct(std::int64_t left, std::int64_t right) {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(left, right, &product) || product == unnegatable) {
        throw InputError(fmt::format("{} * {} overflows a 64-bit integer", left, right));
    }
    return product;
}

Integer operator+(const Integer& left, const Integer& right) {
    if (left.isStatic(0) || right.isStatic(0)) {
        return left.isStatic(0) ? right : left;
    }
    if (left.basis() != right.basis()) {
        throw InputError(fmt::format("cannot add {} and {}: their bases differ", toString(left), toString(right)));
    }
    const Kind kind = combinedKind(left, right);
    const std::int64_t number =
        kind == Kind::Unknown ? std::gcd(left.number(), right.number()) : checkedSum(left.number(), right.number());
    return inLowestTerms(number, kind, left.basis());
}

Integer operator-(const Integer& operand) {
    return Integer::fixed(-1) * operand;
}

Integer operator-(const Integer& left, const Integer& right) {
    return left + -right;
}

Integer operator*(const Integer& left, const Integer& right) {
    if (!left.basis().empty() && !right.basis().empty()) {
        throw InputError(fmt::format("cannot multiply the basis elements {} and {}", toString(left), toString(right)));
    }
    const Basis basis = left.basis().empty() ? right.basis() : left.basis();
    const std::int64_t product = checkedProduct(left.number(), right.number());
    if (product == 0) {
        const bool isStatic = left.isStaticZero() || right.isStaticZero();
        return inLowestTerms(0, isStatic ? Kind::Static : Kind::Dynamic, basis);
    }
    const Kind kind = combinedKind(left, right);
    return inLowestTerms(kind == Kind::Unknown ? std::abs(product) : product, kind, basis);
}

Integer operator/(const Integer& left, const Integer& right) {
    requireDivisor(left, right);
    if (left.isStatic(0)) {
        return left;
    }
    const Kind kind = combinedKind(left, right);
    if (kind != Kind::Unknown) {
        return {left.number() / right.number(), kind, left.basis()};
    }
    const bool isExact = right.isKnown() && left.number() % right.number() == 0;
    return {isExact ? std::abs(left.number() / right.number()) : 1, kind, left.basis()};
}

Integer operator%(const Integer& left, const Integer& right) {
    requireDivisor(left, right);
    if (left.isStatic(0) || right.isStatic(1) || right.isStatic(-1)) {
        return Integer::fixed(0);
    }
    const Kind kind = combinedKind(left, right);
    if (kind != Kind::Unknown) {
        return {left.value() % right.value(), kind};
    }
    if (right.isKnown() && left.number() % right.number() == 0) {
        return Integer::dynamic(0);
    }
    return Integer::unknown(std::gcd(left.number(), right.number()));
}

Integer ceilDiv(const Integer& left, const Integer& right) {
    if (!left.isKnown() || !right.isKnown()) {
        return left / right;
    }
    return ((left.withBasis({}) + right - Integer::fixed(1)) / right).withBasis(left.basis());
}

Integer minimum(const Integer& left, const Integer& right) {
    const Kind kind = combinedKind(left, right);
    return {kind == Kind::Unknown ? std::gcd(left.number(), right.number()) : std::min(left.value(), right.value()),
            kind};
}

Integer maximum(const Integer& left, const Integer& right) {
    return -minimum(-left, -right);
}

Integer absolute(const Integer& operand) {
    return {std::abs(operand.number()), operand.kind(), operand.basis()};
}

Integer sign(const Integer& operand) {
    return {std::clamp<std::int64_t>(operand.number(), -1, 1), std::min(operand.kind(), Kind::Dynamic)};
}

std::string toString(const Integer& integer) {
    std::string text;
    if (integer.isKnown()) {
        text = fmt::format("{}{}", integer.isStatic() ? "_" : "", integer.number());
    } else {
        text = integer.number() == 1 ? "?" : fmt::format("?{{div={}}}", integer.number());
    }
    if (integer.basis().denominator() > 1) {
        text += fmt::format("/_{}", integer.basis().denominator());
    }
    const auto path = integer.basis().path();
    for (std::size_t i = path.size(); i-- > 0;) {
        text += fmt::format("@{}", static_cast<int>(path[i]));
    }
    return text;
}

} // namespace warplens
