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

/// Returns a name such as "uint32_t". It is empty for Unspecified and EitherSign.
[[nodiscard]] std::string_view nameOf(NumberType type);
/// Returns the type that nameOf() gives this name, or Unspecified if there is none.
[[nodiscard]] NumberType numberTypeNamed(std::string_view name);
[[nodiscard]] NumberType typeOfLiteral(std::string_view text, std::int64_t value);

[[nodiscard]] int bitsOf(NumberType type);
/// Returns true for the types that stay unsigned in arithmetic: those of 32 bits or more.
[[nodiscard]] bool wrapsAround(NumberType type);
[[nodiscard]] NumberType promoted(NumberType type);
/// Returns the type in which C++ adds two integers of these types.
[[nodiscard]] NumberType commonType(NumberType left, NumberType right);

/// Returns `value` converted to an integer type. An unsigned value of 64 bits is held as the signed one with the same
/// bits.
[[nodiscard]] std::int64_t wrapped(std::int64_t value, NumberType type);

} // namespace warplens
