#include "core/kernel/ptx/numbers.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace warplens::ptx {
namespace {

/// A mask of the lowest `count` bits, for a count from 1 to 64.
Bits onesOf(int count) {
    return ~Bits{0} >> (64 - count);
}

/// False for e4m3, which uses its top exponent for ordinary numbers and for one NaN.
bool hasInfinity(const Type& type) {
    return type.exponentBits != 4;
}

int paddingOf(const Type& type) {
    return type.bits - 1 - type.exponentBits - type.fractionBits;
}

Bits signBitOf(const Type& type) {
    return onesOf(type.bits) ^ onesOf(type.bits - 1);
}

double decodeFloat(const Type& type, Bits value) {
    const Bits magnitude = (value & onesOf(type.bits - 1)) >> paddingOf(type);
    const Bits fraction = magnitude & onesOf(type.fractionBits);
    const auto exponent = static_cast<int>(magnitude >> type.fractionBits);
    const int bias = (1 << (type.exponentBits - 1)) - 1;
    double number = std::ldexp(static_cast<double>(exponent > 0 ? fraction | Bits{1} << type.fractionBits : fraction),
                               std::max(exponent, 1) - bias - type.fractionBits);
    if (exponent == 2 * bias + 1 && (hasInfinity(type) || fraction == onesOf(type.fractionBits))) {
        number = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    }
    return (value & signBitOf(type)) != 0 ? -number : number;
}

Bits encodeFloat(const Type& type, double number, Rounding rounding, bool staysFinite) {
    if (std::isnan(number)) {
        return onesOf(type.bits - 1);
    }
    const bool isNegative = std::signbit(number);
    const int lowestExponent = 2 - (1 << (type.exponentBits - 1));
    const Bits infinity = hasInfinity(type) ? onesOf(type.exponentBits) << type.fractionBits : onesOf(type.bits - 1);
    Bits magnitude = infinity;
    if (std::isfinite(number)) {
        const int exponent = number == 0 ? lowestExponent : std::max(std::ilogb(number), lowestExponent);
        const double whole = std::abs(roundedToWhole(std::ldexp(number, type.fractionBits - exponent), rounding));
        // The leading bit, or a carry out of it, adds to the exponent.
        magnitude = (static_cast<Bits>(exponent - lowestExponent) << type.fractionBits) + static_cast<Bits>(whole);
        staysFinite =
            staysFinite || rounding == Rounding::ToZero || rounding == (isNegative ? Rounding::Up : Rounding::Down);
    }
    magnitude = std::min(magnitude, staysFinite ? infinity - 1 : infinity);
    return magnitude << paddingOf(type) | (isNegative ? signBitOf(type) : 0);
}

Bits encodeInteger(const Type& type, double number) {
    const int valueBits = type.bits - (type.isSigned() ? 1 : 0);
    const double limit = std::ldexp(1, valueBits);
    if (std::isnan(number) || number >= limit) {
        return std::isnan(number) ? 0 : onesOf(valueBits);
    }
    if (number < 0) {
        return type.isSigned() ? static_cast<Bits>(static_cast<std::int64_t>(std::max(number, -limit))) : 0;
    }
    return static_cast<Bits>(number);
}

} // namespace

double Type::toDouble(Bits value) const {
    if (!isFloat()) {
        return isSigned() ? static_cast<double>(static_cast<std::int64_t>(extended(value)))
                          : static_cast<double>(extended(value));
    }
    if (bits == 64) {
        return std::bit_cast<double>(value);
    }
    return fractionBits == f32.fractionBits ? std::bit_cast<float>(static_cast<std::uint32_t>(value))
                                            : decodeFloat(*this, value);
}

Bits Type::fromDouble(double number, Rounding rounding, bool staysFinite) const {
    if (!isFloat()) {
        return encodeInteger(*this, roundedToWhole(number, rounding));
    }
    if (bits == 64) {
        return std::bit_cast<Bits>(number);
    }
    if (fractionBits == f32.fractionBits && rounding == Rounding::Nearest &&
        std::abs(number) < std::numeric_limits<float>::max()) {
        return std::bit_cast<std::uint32_t>(static_cast<float>(number));
    }
    return encodeFloat(*this, number, rounding, staysFinite);
}

std::optional<Type> typeNamed(std::string_view name) {
    using Kind = Type::Kind;
    if (name == "pred") {
        return Type{Kind::Predicate, 1};
    }
    const int count = name.ends_with("x2") ? 2 : 1;
    name.remove_suffix(count == 2 ? 2 : 0);
    constexpr auto floats = std::to_array<std::pair<std::string_view, Type>>({{"f32", f32},
                                                                              {"f64", f64},
                                                                              {"f16", {Kind::Float, 16, 1, 5, 10}},
                                                                              {"bf16", {Kind::Float, 16, 1, 8, 7}},
                                                                              {"tf32", {Kind::Float, 32, 1, 8, 10}},
                                                                              {"e4m3", {Kind::Float, 8, 1, 4, 3}},
                                                                              {"e5m2", {Kind::Float, 8, 1, 5, 2}}});
    for (auto [known, type] : floats) {
        if (name == known) {
            type.count = count;
            return type;
        }
    }
    if (name.size() < 2 || std::string_view("bus").find(name.front()) == std::string_view::npos) {
        return std::nullopt;
    }
    const std::int64_t bits = parseNumber(name.substr(1)).value_or(0);
    if (bits < (name.front() == 's' ? 2 : 1) || bits > 64 || !std::has_single_bit(static_cast<Bits>(bits))) {
        return std::nullopt;
    }
    return Type{name.front() == 's' ? Kind::Signed : Kind::Unsigned, static_cast<int>(bits), count};
}

double flushedToZero(double number, Type type) {
    const bool isSubnormal = type.isFloat() && std::abs(number) < std::ldexp(1, 2 - (1 << (type.exponentBits - 1)));
    return isSubnormal ? std::copysign(0, number) : number;
}

double roundedToWhole(double number, Rounding rounding) {
    switch (rounding) {
    case Rounding::ToZero:
        return std::trunc(number);
    case Rounding::Down:
        return std::floor(number);
    case Rounding::Up:
        return std::ceil(number);
    case Rounding::NearestAway:
        return std::round(number);
    case Rounding::Nearest:
        break;
    }
    return std::nearbyint(number);
}

} // namespace warplens::ptx
