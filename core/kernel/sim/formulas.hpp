#pragma once

// The few computations that make up most of any kernel. They give what the general ones in core/kernel/ptx give, many
// times as fast. Like those, they may leave any bits above a result's width.

#include "core/kernel/ptx/opcode.hpp"
#include "core/kernel/sim/lanes.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <cmath>

namespace warplens::trace {

/// A function of up to three sources, a, b and c. The result of a comparison is inverted if c is 1.
enum class Formula : std::uint8_t {
    Add,
    Subtract,
    MultiplyAdd64,
    MultiplyAddSigned, ///< The factors have 32 bits, and the result 64.
    MultiplyAddUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightSigned32,
    ShiftRightUnsigned32,
    ShiftRightUnsigned64,
    ExtendSign32,
    Select,
    AddFloat,
    SubtractFloat,
    MultiplyFloat,
    FusedMultiplyAdd,
    ToShared,
    FromShared,
    // Comparisons
    Equal32,
    Equal64,
    LessSigned32,
    LessUnsigned32,
    LessSigned64,
    LessUnsigned64,
    LessFloat,
    // Divisions of 32 bits, in which b must not be 0
    DivideSigned,
    DivideUnsigned,
    RemainderSigned,
    RemainderUnsigned,
};

[[nodiscard]] constexpr bool isDivision(Formula formula) {
    return formula >= Formula::DivideSigned;
}

/// An arithmetic instruction, as a formula over its own sources and constants.
struct FormulaCall {
    Formula formula = Formula::Add;
    std::array<ptx::Term, 3> sources;
};

/// The formula that computes an instruction with these sources, if there is one.
[[nodiscard]] std::optional<FormulaCall> formulaOf(const ptx::Opcode& opcode, std::span<const ptx::Term> sources);

[[gnu::always_inline]] inline Bits resultOf(Formula formula, Bits a, Bits b, Bits c) {
    const auto low = [](Bits value) { return static_cast<std::uint32_t>(value); };
    const auto asInt = [](Bits value) { return static_cast<std::int32_t>(value); };
    const auto asLong = [](Bits value) { return std::int64_t{static_cast<std::int32_t>(value)}; };
    const auto asFloat = [](Bits value) { return std::bit_cast<float>(static_cast<std::uint32_t>(value)); };
    const auto ofFloat = [](float number) {
        return std::isnan(number) ? 0x7FFFFFFFU : std::bit_cast<std::uint32_t>(number);
    };
    const auto truth = [c](bool holds) { return static_cast<Bits>(holds) ^ c; };
    switch (formula) {
    case Formula::Add:
        return a + b;
    case Formula::Subtract:
        return a - b;
    case Formula::MultiplyAdd64:
        return a * b + c;
    case Formula::MultiplyAddSigned:
        return asLong(a) * asLong(b) + c;
    case Formula::MultiplyAddUnsigned:
        return Bits{low(a)} * low(b) + c;
    case Formula::And:
        return a & b;
    case Formula::Or:
        return a | b;
    case Formula::Xor:
        return a ^ b;
    case Formula::ShiftLeft:
        return a << (b & 63U) & (0 - static_cast<Bits>(low(b) < 64));
    case Formula::ShiftRightSigned32:
        return low(asInt(a) >> std::min(low(b), 31U));
    case Formula::ShiftRightUnsigned32:
        return Bits{low(a)} >> Bits{std::min(low(b), 32U)};
    case Formula::ShiftRightUnsigned64:
        return a >> (b & 63U) & (0 - static_cast<Bits>(low(b) < 64));
    case Formula::ExtendSign32:
        return (Bits{low(a)} ^ 0x80000000U) - 0x80000000U;
    case Formula::Select:
        return b ^ ((a ^ b) & (0 - (c & 1U)));
    case Formula::AddFloat:
        return ofFloat(asFloat(a) + asFloat(b));
    case Formula::SubtractFloat:
        return ofFloat(asFloat(a) - asFloat(b));
    case Formula::MultiplyFloat:
        return ofFloat(asFloat(a) * asFloat(b));
    case Formula::FusedMultiplyAdd:
        return ofFloat(std::fma(asFloat(a), asFloat(b), asFloat(c)));
    case Formula::ToShared:
        return addresses::toShared(a);
    case Formula::FromShared:
        return addresses::fromShared(a);
    case Formula::Equal32:
        return truth(low(a) == low(b));
    case Formula::Equal64:
        return truth(a == b);
    case Formula::LessSigned32:
        return truth(asInt(a) < asInt(b));
    case Formula::LessUnsigned32:
        return truth(low(a) < low(b));
    case Formula::LessSigned64:
        return truth(static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b));
    case Formula::LessUnsigned64:
        return truth(a < b);
    case Formula::LessFloat:
        return truth(asFloat(a) < asFloat(b));
    case Formula::DivideSigned:
        return asLong(a) / asLong(b);
    case Formula::DivideUnsigned:
        return low(a) / low(b);
    case Formula::RemainderSigned:
        return asLong(a) % asLong(b);
    case Formula::RemainderUnsigned:
        return low(a) % low(b);
    }
    __builtin_unreachable();
}

/// resultOf() in every lane. `results` may be one of the sources.
void computeLanes(Formula formula, const Lanes& a, const Lanes& b, const Lanes& c, Lanes& results);

} // namespace warplens::trace
