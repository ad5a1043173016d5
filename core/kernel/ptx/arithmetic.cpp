#include "core/kernel/ptx/arithmetic.hpp"

#include <cmath>

namespace warplens::ptx {
namespace {

/// Applies `operation` to both halves of a pair such as `f16x2`.
Scalar onEach(Scalar operation, Type type) {
    if (type.count == 1) {
        return operation;
    }
    return [operation = std::move(operation), bits = type.bits,
            half = Type{Type::Kind::Unsigned, type.bits}](const Inputs& in) {
        return half.extended(operation(in)) | half.extended(operation({in[0] >> bits, in[1] >> bits, in[2] >> bits}))
                                                  << bits;
    };
}

Scalar comparisonOf(const Opcode& opcode, Type type) {
    // A bit for each outcome that satisfies it: less, equal, greater, unordered.
    constexpr std::array<Bits, 18> outcomes{2, 5, 1, 3, 4, 6, 1, 3, 4, 6, 10, 13, 9, 11, 12, 14, 7, 8};
    const std::optional<std::size_t> place = opcode.choice({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs",
                                                            "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
    if (!place) {
        throw Unsupported();
    }
    const Bits accepted = outcomes[*place];
    const auto test = [accepted](auto a, auto b) {
        return accepted >> (static_cast<int>(a >= b) + static_cast<int>(a > b)) & 1;
    };
    if (type.isFloat()) {
        const auto read = [type, flushes = opcode.has("ftz")](Bits value) {
            return flushes ? flushedToZero(type.toDouble(value), type) : type.toDouble(value);
        };
        return [=](const Inputs& in) {
            const double a = read(in[0]);
            const double b = read(in[1]);
            return std::isunordered(a, b) ? accepted >> 3 : test(a, b);
        };
    }
    const Bits sign = type.isSigned() ? Bits{1} << 63 : 0;
    return [=](const Inputs& in) { return test(type.extended(in[0]) ^ sign, type.extended(in[1]) ^ sign); };
}

/// With `.and`, `.or` or `.xor`, the third source joins in.
Scalar joined(Scalar test, const Opcode& opcode) {
    const std::optional<std::size_t> join = opcode.choice({"and", "or", "xor"});
    if (!join) {
        return test;
    }
    return [test = std::move(test), join = *join](const Inputs& in) {
        const Bits holds = test(in);
        return std::array{holds & in[2], holds | in[2], holds ^ in[2]}[join] & 1;
    };
}

Arithmetic setPredicate(const Opcode& opcode) {
    const Type type = opcode.type();
    const Scalar test = comparisonOf(opcode, type.single());
    const Scalar other = [=](const Inputs& in) {
        return type.count == 1 ? test(in) ^ 1 : test({in[0] >> type.bits, in[1] >> type.bits});
    };
    return {joined(test, opcode), joined(other, opcode)};
}

Scalar setNumber(const Opcode& opcode) {
    const Type to = opcode.type().single();
    const Type from = opcode.type(1);
    const Bits truth = to.isFloat() ? to.fromDouble(1) : ~Bits{0};
    return onEach([test = joined(comparisonOf(opcode, from.single()), opcode),
                   truth](const Inputs& in) { return test(in) * truth; },
                  from);
}

} // namespace

Arithmetic arithmeticOf(const Opcode& opcode) {
    const std::string_view name = opcode.name();
    if (name == "setp") {
        return setPredicate(opcode);
    }
    if (name == "set" || name == "cvt") {
        return {name == "set" ? setNumber(opcode) : conversion(opcode)};
    }
    if (name == "selp") {
        return {[](const Inputs& in) { return (in[2] & 1) != 0 ? in[0] : in[1]; }};
    }
    if (name == "slct") {
        return {[type = opcode.type(1)](const Inputs& in) { return type.toDouble(in[2]) >= 0 ? in[0] : in[1]; }};
    }
    if (opcode.has("cc") || name == "addc" || name == "subc" || name == "madc") {
        return withCarry(opcode);
    }
    const Type type = opcode.type();
    if (Scalar operation = type.isFloat() ? Scalar() : bitOperation(opcode, type)) {
        return {std::move(operation)};
    }
    return {onEach((type.isFloat() ? floatOperation : integerOperation)(opcode, name, type.single()), type)};
}

Scalar combinerOf(const Opcode& opcode) {
    const Type type = opcode.type();
    if (opcode.has("exch")) {
        return [](const Inputs& in) { return in[1]; };
    }
    if (opcode.has("cas")) {
        return [=](const Inputs& in) { return type.extended(in[0]) == type.extended(in[1]) ? in[2] : in[0]; };
    }
    if (opcode.has("inc")) {
        return [=](const Inputs& in) { return type.extended(in[0]) >= type.extended(in[1]) ? 0 : in[0] + 1; };
    }
    if (opcode.has("dec")) {
        return [=](const Inputs& in) { return type.extended(in[0]) - 1 >= type.extended(in[1]) ? in[1] : in[0] - 1; };
    }
    for (const std::string_view name : {"add", "min", "max", "and", "or", "xor"}) {
        if (opcode.has(name)) {
            return onEach((type.isFloat() ? floatOperation : integerOperation)(opcode, name, type.single()), type);
        }
    }
    throw Unsupported();
}

} // namespace warplens::ptx
