#pragma once

// C++'s arithmetic types as nvcc has them on Linux, and the conversions between them.

#include <cstdint>
#include <string_view>

namespace warplens {

/// The integer types are in the order of their conversion rank, with the unsigned one of each rank last.
enum class NumberType : std::uint8_t {
    Unspecified, ///< A signed integer of up to 64 bits, or a double.
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Float,
    EitherSign, ///< An integer that may be unsigned. Arithmetic on it is refused where that would matter.
};

/// "uint32_t". Empty for Unspecified and EitherSign.
[[nodiscard]] std::string_view nameOf(NumberType type);
/// The reverse. Unspecified for any other name.
[[nodiscard]] NumberType numberTypeNamed(std::string_view name);
[[nodiscard]] NumberType typeOfLiteral(std::string_view text, std::int64_t value);

[[nodiscard]] int bitsOf(NumberType type);
/// True for the types that stay unsigned in arithmetic: those of 32 bits or more.
[[nodiscard]] bool wrapsAround(NumberType type);
[[nodiscard]] NumberType promoted(NumberType type);
/// The type in which C++ adds two integers of these types.
[[nodiscard]] NumberType commonType(NumberType left, NumberType right);

/// `value` converted to an integer type. An unsigned value of 64 bits is held as the signed one with the same bits.
[[nodiscard]] std::int64_t wrapped(std::int64_t value, NumberType type);

} // namespace warplens
