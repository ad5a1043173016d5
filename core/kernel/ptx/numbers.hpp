#pragma once

#include "core/kernel/ptx/module.hpp"

namespace warplens::ptx {

enum class Rounding : std::uint8_t { Nearest, ToZero, Down, Up, NearestAway };

struct Type {
    enum class Kind : std::uint8_t { Unsigned, Signed, Float, Predicate };

    Kind kind = Kind::Unsigned; ///< Untyped bits count as unsigned.
    int bits = 32;              ///< Of one number.
    int count = 1;              ///< 2 for `f16x2`.
    int exponentBits = 0;
    int fractionBits = 0; ///< Any bits that are left over lie below them, as in tf32.

    [[nodiscard]] int totalBits() const { return bits * count; }
    [[nodiscard]] bool isFloat() const { return kind == Kind::Float; }
    [[nodiscard]] bool isSigned() const { return kind == Kind::Signed; }
    [[nodiscard]] Type single() const { return {kind, bits, 1, exponentBits, fractionBits}; }

    /// The low bits of `value` as a number of this type: with its sign extended, or with zeros.
    [[nodiscard]] Bits extended(Bits value) const {
        const int unused = 64 - bits;
        return isSigned() ? static_cast<Bits>(static_cast<std::int64_t>(value << unused) >> unused)
                          : value << unused >> unused;
    }
    /// Exact, but for 64-bit integers.
    [[nodiscard]] double toDouble(Bits value) const;
    /// An integer type takes the nearest that it has, and 0 for NaN. With `staysFinite` so does a float, but for NaN.
    [[nodiscard]] Bits fromDouble(double number, Rounding rounding = Rounding::Nearest, bool staysFinite = false) const;

    bool operator==(const Type&) const = default;
};

inline constexpr Type f32{Type::Kind::Float, 32, 1, 8, 23};
inline constexpr Type f64{Type::Kind::Float, 64, 1, 11, 52};

/// As PTX spells it, without the dot.
[[nodiscard]] std::optional<Type> typeNamed(std::string_view name);

/// 0 for a number that is subnormal in `type`, as under `.ftz`.
[[nodiscard]] double flushedToZero(double number, Type type);
[[nodiscard]] double roundedToWhole(double number, Rounding rounding);

} // namespace warplens::ptx
