#pragma once

#include "core/kernel/ptx/module.hpp"

namespace warplens::ptx {

enum class Rounding : std::uint8_t { Nearest, ToZero, Down, Up, NearestAway };

struct Type {
    enum class Kind : std::uint8_t { Unsigned, Signed, Float, Predicate };

    Kind kind = Kind::Unsigned; ///< Untyped bits count as unsigned.
    int bits = 32;              ///< The width of one number.
    int count = 1;              ///< How many numbers are packed together, such as 2 for `f16x2`.
    int exponentBits = 0;
    int fractionBits = 0; ///< The width of a float's fraction. Any unused bits lie below it, as in tf32.

    [[nodiscard]] int totalBits() const { return bits * count; }
    [[nodiscard]] bool isFloat() const { return kind == Kind::Float; }
    [[nodiscard]] bool isSigned() const { return kind == Kind::Signed; }
    [[nodiscard]] Type single() const { return {kind, bits, 1, exponentBits, fractionBits}; }

    /// Takes the low bits of `value` as a number of this type, and extends it to 64 bits with its sign or with zeros.
    [[nodiscard]] Bits extended(Bits value) const {
        const int unused = 64 - bits;
        return isSigned() ? static_cast<Bits>(static_cast<std::int64_t>(value << unused) >> unused)
                          : value << unused >> unused;
    }
    /// Converts a number of this type to a double. That is exact, except for 64-bit integers.
    [[nodiscard]] double toDouble(Bits value) const;
    /// Converts a double to this type. An integer type saturates, and gives 0 for NaN. With `staysFinite` a float type
    /// saturates too, but keeps NaN.
    [[nodiscard]] Bits fromDouble(double number, Rounding rounding = Rounding::Nearest, bool staysFinite = false) const;

    bool operator==(const Type&) const = default;
};

inline constexpr Type f32{Type::Kind::Float, 32, 1, 8, 23};
inline constexpr Type f64{Type::Kind::Float, 64, 1, 11, 52};

/// Looks up a type by its name in PTX, without the dot.
[[nodiscard]] std::optional<Type> typeNamed(std::string_view name);

/// Gives 0 if the number is subnormal in `type`, as `.ftz` does, and otherwise the number itself.
[[nodiscard]] double flushedToZero(double number, Type type);
[[nodiscard]] double roundedToWhole(double number, Rounding rounding);

} // namespace warplens::ptx
