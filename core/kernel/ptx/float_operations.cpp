#include "core/kernel/ptx/arithmetic.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

namespace warplens::ptx {
namespace {

/// How an instruction takes its sources and gives its result.
class Format {
public:
    Format(const Opcode& opcode, Type from, Type to)
        : m_from(from), m_to(to), m_rounding(opcode.rounding()), m_flushes(opcode.has("ftz")),
          m_isConversion(opcode.name() == "cvt"), m_saturates(opcode.has("sat")), m_isRelu(opcode.has("relu")),
          m_staysFinite(opcode.has("satfinite")) {}

    [[nodiscard]] double read(Bits value) const { return flushed(m_from.toDouble(value), m_from); }

    [[nodiscard]] Bits write(double number) const {
        if (m_saturates && m_to.isFloat()) {
            number = number > 0 ? std::min(number, 1.0) : 0;
        }
        number = m_isRelu && number < 0 ? 0 : number;
        const Bits result = m_to.fromDouble(number, m_rounding, m_staysFinite);
        return m_flushes && m_to.isFloat() ? m_to.fromDouble(flushed(m_to.toDouble(result), m_to)) : result;
    }

private:
    [[nodiscard]] double flushed(double number, Type type) const {
        return m_flushes && (!m_isConversion || type == f32) ? flushedToZero(number, type) : number;
    }

    Type m_from;
    Type m_to;
    Rounding m_rounding;
    bool m_flushes;
    bool m_isConversion; ///< A conversion flushes subnormal numbers only on the side that is `f32`.
    bool m_saturates;
    bool m_isRelu;
    bool m_staysFinite;
};

using Exact = double (*)(double, double, double);

/// Rounding twice in one direction gives the same result as rounding once. So does rounding twice to the nearest,
/// except for `fma`, because a double has more than twice the digits of a float.
template <class Operation>
double inDirection(Rounding rounding, const Operation& operation) {
    std::fesetround(std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD,
                               FE_TONEAREST}[static_cast<std::size_t>(rounding)]);
    const volatile double result = operation();
    std::fesetround(FE_TONEAREST);
    return result;
}

double least(double a, double b, double /*unused*/) {
    return a == b && std::signbit(b) ? b : std::fmin(a, b);
}

Exact exactOperation(std::string_view name, Type type) {
    if ((name == "fma" || name == "mad") && type == f32) {
        return [](double a, double b, double c) -> double {
            return std::fmaf(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
        };
    }
    if (name == "fma" || name == "mad") {
        return [](double a, double b, double c) { return std::fma(a, b, c); };
    }
    constexpr auto operations = std::to_array<std::pair<std::string_view, Exact>>({
        {"add", [](double a, double b, double) { return a + b; }},
        {"sub", [](double a, double b, double) { return a - b; }},
        {"mul", [](double a, double b, double) { return a * b; }},
        {"div", [](double a, double b, double) { return a / b; }},
        {"min", least},
        {"max", [](double a, double b, double) { return -least(-a, -b, 0); }},
        {"abs", [](double a, double, double) { return std::abs(a); }},
        {"neg", [](double a, double, double) { return -a; }},
        {"copysign", [](double a, double b, double) { return std::copysign(b, a); }},
        {"rcp", [](double a, double, double) { return 1 / a; }},
        {"sqrt", [](double a, double, double) { return std::sqrt(a); }},
        {"rsqrt", [](double a, double, double) { return 1 / std::sqrt(a); }},
        {"sin", [](double a, double, double) { return std::sin(a); }},
        {"cos", [](double a, double, double) { return std::cos(a); }},
        {"lg2", [](double a, double, double) { return std::log2(a); }},
        {"ex2", [](double a, double, double) { return std::exp2(a); }},
        {"tanh", [](double a, double, double) { return std::tanh(a); }},
    });
    for (const auto& [known, operation] : operations) {
        if (name == known) {
            return operation;
        }
    }
    throw Unsupported();
}

Scalar classTest(const Opcode& opcode, Type type) {
    return
        [type, test = opcode.choice({"finite", "infinite", "number", "notanumber", "normal", "subnormal"}).value_or(0)](
            const Inputs& in) -> Bits {
            const double number = type.toDouble(in[0]);
            const int kind = type == f32 ? std::fpclassify(static_cast<float>(number)) : std::fpclassify(number);
            return std::array{std::isfinite(number),
                              kind == FP_INFINITE,
                              kind != FP_NAN,
                              kind == FP_NAN,
                              kind == FP_NORMAL || kind == FP_ZERO,
                              kind == FP_SUBNORMAL}[test]
                       ? 1
                       : 0;
        };
}

Scalar betweenIntegers(Type from, Type to, bool saturates) {
    if (!saturates) {
        return [=](const Inputs& in) { return to.extended(from.extended(in[0])); };
    }
    return [=](const Inputs& in) {
        const Bits value = from.extended(in[0]);
        const bool isNegative = from.isSigned() && value >> 63 != 0;
        const bool fits = to.extended(value) == value && isNegative == (to.isSigned() && value >> 63 != 0);
        return fits ? value : to.fromDouble(std::copysign(HUGE_VAL, isNegative ? -1 : 1));
    };
}

Scalar convertOne(const Opcode& opcode, Type from, Type to) {
    if (!from.isFloat() && !to.isFloat()) {
        return betweenIntegers(from, to, opcode.has("sat"));
    }
    const Format format(opcode, from, to);
    const Rounding rounding = opcode.rounding();
    if (opcode.choice({"rni", "rzi", "rmi", "rpi"})) {
        // Where either side has 64 bits, a NaN becomes the integer with only its top bit set.
        const bool marksNan = !to.isFloat() && (from.bits == 64 || to.bits == 64);
        return [=](const Inputs& in) {
            const double number = format.read(in[0]);
            return marksNan && std::isnan(number) ? to.extended(Bits{1} << (to.bits - 1))
                                                  : format.write(roundedToWhole(number, rounding));
        };
    }
    if (from.isFloat() || from.bits < 64) {
        return [=](const Inputs& in) { return format.write(format.read(in[0])); };
    }
    // A 64-bit integer is rounded straight to its type's digits.
    return [=](const Inputs& in) {
        const volatile Bits value = in[0];
        return format.write(inDirection(rounding, [&]() -> double {
            const long double exact = from.isSigned() ? static_cast<long double>(static_cast<std::int64_t>(value))
                                                      : static_cast<long double>(value);
            return to == f32 ? static_cast<float>(exact) : static_cast<double>(exact);
        }));
    };
}

} // namespace

Scalar floatOperation(const Opcode& opcode, std::string_view name, Type type) {
    if (name == "testp") {
        return classTest(opcode, type);
    }
    if (opcode.has("xorsign") || opcode.has("oob") || (opcode.typeCount() > 1 && opcode.type(1) != opcode.type())) {
        throw Unsupported();
    }
    const Exact operation = exactOperation(name, type);
    const Format format(opcode, type, type);
    if (opcode.has("NaN")) {
        return [=](const Inputs& in) {
            const double a = format.read(in[0]);
            const double b = format.read(in[1]);
            return format.write(std::isunordered(a, b) ? std::numeric_limits<double>::quiet_NaN() : operation(a, b, 0));
        };
    }
    const auto compute = [=](const Inputs& in) {
        return operation(format.read(in[0]), format.read(in[1]), format.read(in[2]));
    };
    if (const Rounding rounding = opcode.rounding(); rounding != Rounding::Nearest) {
        return [=](const Inputs& in) { return format.write(inDirection(rounding, [&] { return compute(in); })); };
    }
    return [=](const Inputs& in) { return format.write(compute(in)); };
}

Scalar conversion(const Opcode& opcode) {
    if (opcode.has("pack") || opcode.has("rs")) {
        throw Unsupported();
    }
    const Type to = opcode.type(0);
    const Type from = opcode.type(1);
    Scalar one = convertOne(opcode, from.single(), to.single());
    if (to.count == 1) {
        return one;
    }
    // Of two sources, the first goes to the upper half.
    return [=](const Inputs& in) {
        const Inputs halves = from.count == 2 ? Inputs{in[0] >> from.bits, in[0]} : in;
        return one({halves[0]}) << to.bits | one({halves[1]});
    };
}

} // namespace warplens::ptx
