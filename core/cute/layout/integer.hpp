#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace warplens {

/// Says which component of a coordinate a stride advances. `_1@0@1` advances component 0 of component 1, so its path is
/// {1, 0}. An ordinary stride has an empty path.
///
/// Its unit may be a fraction of a step. TMA has such strides, as in `_1/_2@0`, when it moves bytes in pairs.
class Basis {
public:
    static constexpr std::size_t maxDepth = 5;

    /// Returns this basis, taken as lying inside component `mode` of an outer coordinate.
    [[nodiscard]] Basis inside(std::int64_t mode) const;

    /// Returns the components, with the outermost first.
    [[nodiscard]] std::span<const std::uint8_t> path() const { return {m_path.data(), m_depth}; }
    [[nodiscard]] bool empty() const { return m_depth == 0; }
    /// Returns how many of its units make one step.
    [[nodiscard]] std::int64_t denominator() const { return m_denominator; }
    [[nodiscard]] Basis withDenominator(std::int64_t denominator) const;

    bool operator==(const Basis&) const = default;

private:
    std::array<std::uint8_t, maxDepth> m_path{};
    std::uint8_t m_depth = 0;
    std::uint8_t m_denominator = 1;
};

/// An integer as CuTe sees it: static (`_8`), dynamic (`8`) or unknown (`?{div=8}`), perhaps times a basis element.
///
/// CuTe simplifies only what it knows at compile time, so results depend on the kind. Arithmetic is static when both
/// sides are, and where a static side settles the answer (`_0 * n`, `n % _1`). Overflow throws InputError.
class Integer {
public:
    /// The kinds of integer, ordered from the most to the least that is known.
    enum class Kind : std::uint8_t { Static, Dynamic, Unknown };

    constexpr Integer() = default;
    /// For Kind::Unknown, `number` is a number known to divide the value.
    constexpr Integer(std::int64_t number, Kind kind, Basis basis = {})
        : m_number(number), m_kind(kind), m_basis(basis) {}

    [[nodiscard]] static constexpr Integer fixed(std::int64_t value) { return {value, Kind::Static}; }
    [[nodiscard]] static constexpr Integer dynamic(std::int64_t value) { return {value, Kind::Dynamic}; }
    [[nodiscard]] static constexpr Integer unknown(std::int64_t divisor = 1) { return {divisor, Kind::Unknown}; }

    [[nodiscard]] Kind kind() const { return m_kind; }
    [[nodiscard]] bool isStatic() const { return m_kind == Kind::Static; }
    [[nodiscard]] bool isKnown() const { return m_kind != Kind::Unknown; }
    /// Returns true for the static, plain integer `value` alone.
    [[nodiscard]] bool isStatic(std::int64_t value) const { return *this == fixed(value); }

    /// Returns true for `_0`, whatever its basis.
    [[nodiscard]] bool isStaticZero() const { return isStatic() && m_number == 0; }

    /// Returns the value of a known integer without a basis. Throws InputError for any other.
    [[nodiscard]] std::int64_t value() const;
    /// Returns the value if it is known, and else its known divisor. The basis is left out.
    [[nodiscard]] std::int64_t number() const { return m_number; }

    [[nodiscard]] const Basis& basis() const { return m_basis; }
    /// Throws InputError if that would lose the denominator of a fraction.
    [[nodiscard]] Integer withBasis(Basis basis) const;

    /// Compares the kind as well as the value, so `_8` differs from `8`.
    bool operator==(const Integer&) const = default;

private:
    std::int64_t m_number = 0;
    Kind m_kind = Kind::Static;
    Basis m_basis;
};

[[nodiscard]] Integer operator+(const Integer& left, const Integer& right);
[[nodiscard]] Integer operator-(const Integer& operand);
[[nodiscard]] Integer operator-(const Integer& left, const Integer& right);
[[nodiscard]] Integer operator*(const Integer& left, const Integer& right);
/// Rounds towards zero, as C++ does.
[[nodiscard]] Integer operator/(const Integer& left, const Integer& right);
[[nodiscard]] Integer operator%(const Integer& left, const Integer& right);

[[nodiscard]] Integer ceilDiv(const Integer& left, const Integer& right);
[[nodiscard]] Integer minimum(const Integer& left, const Integer& right);
[[nodiscard]] Integer maximum(const Integer& left, const Integer& right);
[[nodiscard]] Integer absolute(const Integer& operand);
/// Returns -1, 0 or 1, which is static if `operand` is. An unknown integer is taken to be positive.
[[nodiscard]] Integer sign(const Integer& operand);

[[nodiscard]] std::int64_t checkedSum(std::int64_t left, std::int64_t right);
[[nodiscard]] std::int64_t checkedProduct(std::int64_t left, std::int64_t right);

[[nodiscard]] std::string toString(const Integer& integer);

} // namespace warplens
